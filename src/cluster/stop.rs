//! A signal to end work between two requests.

use tokio::sync::watch;

/// Its clones are one signal. Once raised, it stays so.
#[derive(Clone, Default)]
pub(crate) struct Stop(watch::Sender<bool>);

impl Stop {
    pub fn raise(&self) {
        self.0.send_replace(true);
    }

    pub fn is_raised(&self) -> bool {
        *self.0.borrow()
    }

    pub async fn raised(&self) {
        // It fails only when every sender is gone, and this is one.
        let _ = self.0.subscribe().wait_for(|is_raised| *is_raised).await;
    }
}
