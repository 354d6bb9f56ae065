//! Checks CronJobs and their schedules.

use std::ops::RangeInclusive;

use k8s_openapi::api::batch::v1::CronJobSpec;

use super::{Checker, job, metadata};

const MONTHS: &[&str] = &["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const DAYS: &[&str] = &["sun", "mon", "tue", "wed", "thu", "fri", "sat"];
/// Each field's numbers, and the names that stand for them from the first on.
const FIELDS: [(RangeInclusive<usize>, &[&str]); 5] =
    [(0..=59, &[]), (0..=23, &[]), (1..=31, &[]), (1..=12, MONTHS), (0..=6, DAYS)];
const SHORTHANDS: [&str; 7] = ["@yearly", "@annually", "@monthly", "@weekly", "@daily", "@midnight", "@hourly"];

pub(super) fn cron_job(check: &mut Checker, spec: &CronJobSpec) {
    let hint = "write minute, hour, day, month and weekday, such as `*/15 * * * *`; a zone goes in `timeZone`";
    check.that(is_schedule(&spec.schedule), "schedule", "is not a cron schedule", hint);
    check.optional_one_of("concurrencyPolicy", &spec.concurrency_policy, &["Allow", "Forbid", "Replace"]);
    let is_zone = |zone: &str| {
        let is_part = |part: &str| {
            (2..=14).contains(&part.len())
                && part.starts_with(|first: char| first.is_ascii_uppercase())
                && part.chars().all(|c| c.is_ascii_alphanumeric() || "._+-".contains(c))
        };
        !zone.eq_ignore_ascii_case("local") && zone.split('/').all(is_part)
    };
    let hint = "name one as the tz database does, such as `Europe/Berlin`";
    check.that(spec.time_zone.as_deref().is_none_or(is_zone), "timeZone", "is not a time zone", hint);
    check.at_least("startingDeadlineSeconds", spec.starting_deadline_seconds, 0);
    check.at_least("successfulJobsHistoryLimit", spec.successful_jobs_history_limit, 0);
    check.at_least("failedJobsHistoryLimit", spec.failed_jobs_history_limit, 0);
    check.enter("jobTemplate", |check| {
        check.within("metadata", &spec.job_template.metadata, metadata::labels_and_annotations);
        check.present(spec.job_template.spec.is_some(), "spec", "a CronJob needs a Job to run");
        check.within("spec", &spec.job_template.spec, |check, spec| {
            let hint = "each Job gets a selector of its own: remove it";
            check.that(spec.manual_selector != Some(true), "manualSelector", "cannot be set in a CronJob", hint);
            // In a Job of its own, `completions` has a default.
            let is_uncounted = spec.completions.or(spec.parallelism).is_none();
            let is_indexed = spec.completion_mode.as_deref() == Some("Indexed");
            check.that(
                !(is_indexed && is_uncounted),
                "completionMode",
                "needs `completions`",
                "say how many indexes there are",
            );
            job::job(check, spec);
        });
    });
}

fn is_schedule(text: &str) -> bool {
    let fields: Vec<&str> = text.split_whitespace().collect();
    let fits = |(field, (numbers, names)): (&&str, &(RangeInclusive<usize>, &[&str]))| {
        field.split(',').all(|part| is_range(part, numbers, names))
    };
    SHORTHANDS.contains(&text)
        || matches!(fields[..], ["@every", _])
        || (fields.len() == FIELDS.len() && fields.iter().zip(&FIELDS).all(fits))
}

/// `*`, `N` or `N-M`, with an optional `/STEP`. A step may be longer than the range.
fn is_range(part: &str, numbers: &RangeInclusive<usize>, names: &[&str]) -> bool {
    let number = |text: &str| {
        let named = names.iter().position(|name| name.eq_ignore_ascii_case(text)).map(|at| at + numbers.start());
        named.or_else(|| text.parse().ok()).filter(|number| numbers.contains(number))
    };
    let (range, step) = part.split_once('/').unwrap_or((part, "1"));
    let (first, last) = range.split_once('-').unwrap_or((range, range));
    step.parse::<i64>().is_ok_and(|step| step > 0)
        && (matches!(range, "*" | "?") || number(first).zip(number(last)).is_some_and(|(first, last)| first <= last))
}

#[cfg(test)]
mod tests {
    use super::is_schedule;

    #[test]
    fn a_schedule_has_five_fields_each_in_its_range() {
        for good in ["*/90 * * * *", "0 0 * * *", "1,2-5/2 23 31 DEC mon-fri", "@daily", "@every 5m"] {
            assert!(is_schedule(good), "{good}");
        }
        for bad in ["", "* * * *", "*/0 * * * *", "60 * * * *", "* * 0 * *", "5-1 * * * *", "TZ=UTC * * * * *", "@soon"]
        {
            assert!(!is_schedule(bad), "{bad}");
        }
    }
}
