//! What the README and the manual show is what the program does. Pages are read at run time.
//!
//! Each page is run from top to bottom as one bash script, in an empty folder with links to `deploy/`, `examples/` and
//! `fixtures/`. Every `sh` block is run. In a `console` block each `$ ` line is run, and the lines under it must match
//! its output, where `...` matches anything. A comment before a block changes that:
//!
//! - `<!-- fails -->`: a command that has output under it may fail.
//! - `<!-- file: PATH -->`: the block is saved as that file.
//! - `<!-- not run: REASON -->` or `<!-- run by: PATH -->`: only the names of offprint's flags are checked.
//!
//! `given/PAGE.sh` is sourced first, to set up what the page says that the reader already has.
//! `OFFPRINT_TEST_PAGE=guide/flux` leaves out all other pages.

mod commands;
mod links;
mod page;
mod readme;
mod script;
mod size;
mod transcript;
