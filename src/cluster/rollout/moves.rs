//! Picks the one safe next move from the state of a StatefulSet's pods.

/// Which template a pod has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Age {
    New,
    /// The last one that all pods had. Below the partition, a pod comes back with it.
    Old,
    /// That of a rollout which never finished.
    Abandoned,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Slot {
    /// `None` while there is no pod.
    pub age: Option<Age>,
    pub is_ready: bool,
    pub is_leaving: bool,
    /// Before the rollout began.
    pub was_down: bool,
}

impl Slot {
    pub const EMPTY: Slot = Slot { age: None, is_ready: false, is_leaving: false, was_down: false };
}

pub(super) struct Position {
    /// One for each replica.
    pub slots: Vec<Slot>,
    pub partition: i64,
    /// The pods below it are the user's to restart.
    pub floor: i64,
    /// No pod is being scaled away, and each that is ready has been so for long enough.
    pub is_steady: bool,
    /// A missing pod comes back new, wherever the partition is.
    pub has_one_revision: bool,
}

/// Each but the first names a pod by its place, counted from 0.
#[derive(Debug, PartialEq)]
pub(super) enum Move {
    /// No pod is left to replace.
    Finish,
    /// Lower the partition to here, past pods that are new already.
    Skip(i64),
    /// Lower the partition to here, and Kubernetes replaces the pod.
    Release(i64),
    /// It is down on a template that is no longer wanted, and Kubernetes may wait for it for ever.
    Delete(i64),
    /// Its turn has not come.
    Hold(i64),
    /// It is released, and has yet to leave.
    Await(i64),
}

impl Position {
    pub fn next(&self) -> Move {
        let all = || (0..).zip(&self.slots).collect::<Vec<(i64, &Slot)>>().into_iter().rev();
        let is_stale = |(index, slot): &(i64, &Slot)| {
            let comes_back_old = *index < self.partition && !self.has_one_revision;
            *index >= self.floor && slot.age.map_or(comes_back_old, |age| age != Age::New)
        };
        let Some((top, slot)) = all().find(is_stale) else { return Move::Finish };
        if self.partition > top + 1 {
            return Move::Skip(top + 1);
        }
        // Replacing it takes nothing away. One that has only gone down since may be a victim of the new template.
        let is_lost = !slot.is_ready && (slot.was_down || slot.age == Some(Age::Abandoned));
        let others_are_up = self.is_steady && all().all(|(index, other)| index == top || other.is_ready);
        if top < self.partition && (is_lost || others_are_up) {
            return Move::Release(top);
        }

        let new_ones_are_up = self.slots.iter().all(|slot| slot.age != Some(Age::New) || slot.is_ready);
        let is_stuck = |(index, slot): &(i64, &Slot)| {
            let has_its_turn = *index == top && top >= self.partition && (is_lost || new_ones_are_up);
            slot.age.is_some()
                && !slot.is_ready
                && !slot.is_leaving
                && (has_its_turn || slot.age == Some(Age::Abandoned))
        };
        match all().filter(is_stale).find(is_stuck) {
            Some((index, _)) => Move::Delete(index),
            None if top < self.partition => Move::Hold(top),
            None => Move::Await(top),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Move::*;
    use super::*;

    /// A word for each pod: `N`ew, `O`ld, `A`bandoned or `-` for none, in lower case if it is not
    /// ready, then `!` if it was down before and `~` if it is leaving.
    fn at(pods: &str, partition: i64) -> Position {
        let slot = |word: &str| Slot {
            age: [('n', Age::New), ('o', Age::Old), ('a', Age::Abandoned)]
                .into_iter()
                .find_map(|(letter, age)| word.to_lowercase().starts_with(letter).then_some(age)),
            is_ready: word.starts_with(char::is_uppercase),
            is_leaving: word.contains('~'),
            was_down: word.contains('!'),
        };
        Position {
            slots: pods.split(' ').map(slot).collect(),
            partition,
            floor: 0,
            is_steady: true,
            has_one_revision: false,
        }
    }

    #[test]
    fn one_pod_goes_at_a_time_and_only_while_the_others_are_ready() {
        assert_eq!(at("O O O", 3).next(), Release(2));
        assert_eq!(at("O O O", 2).next(), Await(2));
        assert_eq!(at("O O o~", 2).next(), Await(2));
        assert_eq!(at("O O -", 2).next(), Hold(1));
        assert_eq!(at("O O n", 2).next(), Hold(1));
        assert_eq!(at("O O N", 2).next(), Release(1));
        assert_eq!(Position { is_steady: false, ..at("O O N", 2) }.next(), Hold(1));
        assert_eq!(at("o! O O", 3).next(), Hold(2));
        assert_eq!(at("- N n", 1).next(), Hold(0));
        assert_eq!(at("n N N", 0).next(), Finish);
    }

    #[test]
    fn a_bad_pod_that_takes_the_others_down_gets_no_company() {
        assert_eq!(at("o o n", 2).next(), Hold(1));
        assert_eq!(at("o o n", 0).next(), Await(1));
    }

    #[test]
    fn a_revert_or_a_fix_frees_the_pods_that_are_stuck() {
        assert_eq!(at("N N a!", 3).next(), Release(2));
        assert_eq!(at("N N a!", 2).next(), Delete(2));
        // The rollout had stopped at its second pod.
        assert_eq!(at("N a! A", 3).next(), Delete(1));
        // No pod has ever been ready, and none will be without a quorum.
        assert_eq!(at("o! o! n!", 2).next(), Release(1));
        assert_eq!(at("o! -! -!", 0).next(), Delete(0));
    }

    #[test]
    fn the_users_partition_ends_it_and_new_pods_are_passed_over() {
        assert_eq!(Position { floor: 2, ..at("o a N", 2) }.next(), Finish);
        assert_eq!(at("O N N", 3).next(), Skip(1));
    }
}
