use super::{Bench, SILENT, cluster};

const SET: &str = "SET PASSWORD = '*6BB4837EB74329105EE4568DDA7DC67ED2CA2AD9'";

fn job(name: &str, in_force: &str) -> Bench {
    Bench::new(&cluster(1, 1, 1), &format!("Job/{name}")).with("MYSQL_PWD", "123456").file("password", in_force)
}

#[test]
fn at_an_install_it_waits_beside_fe_for_as_long_as_that_takes() {
    job("c-password", "").pods("").passes(&[]);
    job("c-password-fe", "").pods("").replies("login", [SILENT; 20].into_iter().chain([""])).passes(&[SET]);
}

#[test]
fn it_logs_in_with_whichever_old_value_works_and_shows_none() {
    for source in ["GIVEN", "COPY_1", "COPY_2"] {
        let bench = job("c-password", "it's $old").with("OLD_PASSWORD_COPY_1", "stale");
        let bench = bench.with(&format!("OLD_PASSWORD_{source}"), "it's $old");
        let seen = bench.passes(&[SET]) + &bench.read("arguments");
        assert!(["123456", "$old", "stale", "6BB4"].iter().all(|secret| !seen.contains(secret)), "{seen}");
    }
}

#[test]
fn with_no_old_value_it_says_where_to_put_one() {
    job("c-password", "lost").stops("to the Secret root as previous-password");
    job("c-password", "").replies("login", ["ERROR 1064 (HY000): wrong\n"]).stops("previous-password");
}

#[test]
fn a_cluster_that_is_down_is_repaired_first() {
    for reply in [SILENT, "ERROR 2013 (HY000): Lost connection\n"] {
        job("c-password", "old").replies("login", [reply]).passes(&[]);
    }
    job("c-password-fe", "old").replies("login", ["ERROR 2013 (HY000): Lost connection\n"]).stops("ERROR 2013");
}

#[test]
fn a_change_that_fails_stops_the_restart_without_repeating_the_statement() {
    let (ended, _) = job("c-password", "").replies("change", [format!("ERROR 1064 (HY000): near {SET}\n")]).run();
    assert_eq!((ended.status, ended.stderr.as_str()), (Some(1), "SET PASSWORD failed: ERROR 1064\n"));
    assert!(!ended.stdout.contains("6BB4"));
}

#[test]
fn it_takes_no_password_away_and_leaves_the_first_to_a_job_of_the_users() {
    job("c-password", "old").with("OLD_PASSWORD_COPY_1", "old").with("MYSQL_PWD", "").passes(&[]);
    let own =
        |in_force| job("c-password-fe", in_force).with("FIRST_PASSWORD_JOB", "mine").with("OLD_PASSWORD_GIVEN", "old");
    own("").passes(&[]);
    own("old").passes(&[SET]);
}
