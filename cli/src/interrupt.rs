//! Tidies up after Ctrl-C.

use std::sync::{Mutex, Once, PoisonError};

static CLEANUPS: Mutex<Vec<Box<dyn FnOnce() + Send>>> = Mutex::new(Vec::new());

/// Runs `cleanup` on another thread if the process is interrupted or told to end, which it then does.
pub fn on_interrupt(cleanup: impl FnOnce() + Send + 'static) {
    static WATCH: Once = Once::new();
    CLEANUPS.lock().unwrap_or_else(PoisonError::into_inner).push(Box::new(cleanup));
    WATCH.call_once(watch);
}

/// Without a watcher a signal just ends the process, which leaves stray files and harms none.
fn watch() {
    #[cfg(unix)]
    {
        use signal_hook::consts::{SIGINT, SIGTERM};

        let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGINT, SIGTERM]) else { return };
        std::thread::spawn(move || {
            let Some(signal) = signals.forever().next() else { return };
            let mut cleanups = CLEANUPS.lock().unwrap_or_else(PoisonError::into_inner);
            cleanups.drain(..).for_each(|cleanup| cleanup());
            // A shell stops a loop only if the command died of the signal.
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        });
    }
}
