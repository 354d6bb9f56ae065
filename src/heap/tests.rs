//! The heap is the global one here too.

use std::sync::Mutex;

use super::*;

#[test]
fn each_size_has_a_class_that_holds_it_and_wastes_little() {
    let mut last = Class { index: 0, size: 0 };
    for wanted in 1..=LARGEST {
        let class = Class::of(wanted);
        assert!(class.size >= wanted && class.size.is_multiple_of(GRAIN), "{wanted}");
        assert!(class.size - wanted < GRAIN.max(wanted / 8), "{wanted}");
        assert!(class == last || (class.index == last.index + 1 && class.size > last.size), "{wanted}");
        last = class;
    }
}

/// Threads make, resize and free each other's blocks. Each is full of one byte, so two that overlap show.
fn churn(blocks: &Mutex<Vec<Vec<u8>>>, mut seed: u64) {
    for round in 0..5000 {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        let size = 1 + (seed >> 20) as usize % (16 << ((seed >> 60) % 13));
        let mut block = {
            let mut blocks = blocks.lock().unwrap();
            let slot = (seed >> 45) as usize % blocks.len();
            std::mem::take(&mut blocks[slot])
        };
        let (byte, kept) = (block.first().copied().unwrap_or(round as u8), block.len().min(size));
        block.truncate(kept);
        block.reserve_exact(size - kept);
        block.shrink_to(size);
        assert!(block == vec![byte; kept]);
        assert!(in_region(block.as_mut_ptr()).is_none_or(|ours| ours.addr().is_multiple_of(GRAIN)));
        let mut blocks = blocks.lock().unwrap();
        let slot = (seed >> 33) as usize % blocks.len();
        block.extend_from_slice(&vec![byte; size - kept]);
        blocks[slot] = block;
    }
}

#[test]
fn blocks_keep_their_bytes_before_it_is_open_while_it_fills_and_when_it_is_full() {
    let blocks = Mutex::new(vec![Vec::new(); 50]);
    let blocks = &blocks;
    let side_by_side =
        |seeds: [u64; 3]| std::thread::scope(|all| seeds.map(|it| drop(all.spawn(move || churn(blocks, it)))));
    let is_ours = |size| in_region(vec![1_u8; size].as_mut_ptr()).is_some();

    side_by_side([1, 2, 3]);
    assert!(!is_ours(8));
    open();
    assert!(is_ours(8) && is_ours(LARGEST) && !is_ours(LARGEST + 1));
    let taken = TAKEN.load(Relaxed);
    assert!(is_ours(LARGEST) && TAKEN.load(Relaxed) - taken < LARGEST, "a freed block is used again");
    #[repr(align(64))]
    struct Aligned(#[expect(dead_code)] u8);
    assert!([0, 1, 2].map(|it| Box::new(Aligned(it))).iter().all(|it| ptr::from_ref(&**it).addr() % 64 == 0));
    side_by_side([4, 5, 6]);

    let filling = vec![vec![7_u8; STRIP]; LARGEST_REGION / STRIP];
    assert!(!is_ours(STRIP) && TAKEN.load(Relaxed) <= LARGEST_REGION);
    side_by_side([7, 8, 9]);
    assert!(filling.iter().all(|block| *block == [7; STRIP]));
}
