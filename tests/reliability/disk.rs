//! A storage that fails calls, and that loses, reorders and tears whatever was not synced when the power goes.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};

use fastrand::Rng;
use trommel::format::{FileBytes, MemoryStorage, Storage, StorageFile};

/// The words of every failure that the disk makes up.
pub const EXCUSE: &str = "the simulated disk gave up";
/// Far smaller than a real one, so that small files tear too.
const SECTOR: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Call {
    Create,
    Write,
    Sync,
    Read,
    Rename,
    Remove,
    List,
    SyncFolder,
    Lock,
}

/// What goes wrong, from some call on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    Once,
    /// The call has its effect, and fails all the same.
    OnceAfterWorking,
    ForGood,
    /// No file can be made, grown or synced.
    Full,
}

#[derive(Clone, Debug, Default)]
struct File {
    bytes: Arc<Vec<u8>>,
    synced: usize,
    has_failed_sync: bool,
}

/// A change of names that is atomic: each gets a file, or loses it.
type Change = Vec<(String, Option<usize>)>;

/// What a disk holds at one moment, durable or not.
#[derive(Clone, Debug, Default)]
pub struct Image {
    files: Vec<File>,
    names: BTreeMap<String, usize>,
    durable_names: BTreeMap<String, usize>,
    unsynced_changes: Vec<Change>,
}

impl Image {
    /// The disk as the next process finds it if this one is killed.
    pub fn after_kill(&self) -> Disk {
        let state = State { image: self.clone(), ..State::default() };
        Disk { state: Arc::new(Mutex::new(state)), lock: MemoryStorage::default() }
    }

    /// The disk after a power cut. Any of the unsynced changes of names survive, and any of the unsynced sectors.
    pub fn after_power_cut(&self, random: &mut Rng) -> Disk {
        let (mut names, surviving_quarters) = (self.durable_names.clone(), random.u8(0..=4));
        for change in self.unsynced_changes.iter().filter(|_| random.u8(..4) < surviving_quarters) {
            apply(&mut names, change);
        }
        let mut files = vec![File::default(); self.files.len()];
        names.values().for_each(|&file| files[file] = self.files[file].torn(random));
        Self { files, durable_names: names.clone(), names, unsynced_changes: Vec::new() }.after_kill()
    }

    fn find(&self, name: &str) -> io::Result<usize> {
        Ok(*self.names.get(name).ok_or(ErrorKind::NotFound)?)
    }

    fn change(&mut self, change: Change) {
        apply(&mut self.names, &change);
        self.unsynced_changes.push(change);
    }
}

fn apply(names: &mut BTreeMap<String, usize>, change: &Change) {
    for (name, file) in change {
        match file {
            Some(file) => names.insert(name.clone(), *file),
            None => names.remove(name),
        };
    }
}

impl File {
    fn torn(&self, random: &mut Rng) -> Self {
        let mut bytes = self.bytes.clone();
        if self.synced < bytes.len() {
            let bytes = Arc::make_mut(&mut bytes);
            if random.bool() {
                bytes.truncate(random.usize(self.synced..bytes.len()));
            }
            for sector in bytes[self.synced..].chunks_mut(SECTOR) {
                match random.u8(..8) {
                    0 => sector.fill(0),
                    1 => random.fill(sector),
                    _ => {}
                }
            }
        }
        Self { synced: bytes.len(), bytes, has_failed_sync: false }
    }
}

#[derive(Debug, Default)]
struct State {
    image: Image,
    /// The image before each call.
    history: Vec<Image>,
    fault: Option<(usize, Fault)>,
    failed: Vec<Call>,
    has_retried_sync: bool,
}

/// Clones share it.
#[derive(Clone, Debug, Default)]
pub struct Disk {
    state: Arc<Mutex<State>>,
    lock: MemoryStorage,
}

impl Disk {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub fn storage(&self) -> Arc<dyn Storage> {
        Arc::new(self.clone())
    }

    /// Lets `fault` strike at the call with this number.
    pub fn plan(&self, call: usize, fault: Fault) {
        self.state().fault = Some((call, fault));
    }

    pub fn call_count(&self) -> usize {
        self.state().history.len()
    }

    /// The calls that were made to fail.
    pub fn failed(&self) -> Vec<Call> {
        self.state().failed.clone()
    }

    /// Whether a file, or the folder, was synced again after that had failed.
    pub fn has_retried_sync(&self) -> bool {
        self.state().has_retried_sync
    }

    pub fn image(&self) -> Image {
        self.state().image.clone()
    }

    /// The image after each number of calls, from none to all.
    pub fn history(&self) -> Vec<Image> {
        let state = self.state();
        state.history.iter().chain([&state.image]).cloned().collect()
    }

    /// `work` learns whether the call is going to fail. Only a write or a sync gets to do anything then.
    fn call<T>(&self, call: Call, work: impl FnOnce(&mut State, bool) -> io::Result<T>) -> io::Result<T> {
        let state = &mut *self.state();
        let number = state.history.len();
        state.history.push(state.image.clone());
        let fault = state.fault.filter(|&(first, fault)| match fault {
            Fault::Once | Fault::OnceAfterWorking => number == first,
            Fault::ForGood => number >= first,
            Fault::Full => number >= first && matches!(call, Call::Create | Call::Write | Call::Sync),
        });
        let Some((_, fault)) = fault else { return work(state, false) };
        if fault == Fault::OnceAfterWorking || matches!(call, Call::Write | Call::Sync | Call::SyncFolder) {
            let _ = work(state, fault != Fault::OnceAfterWorking);
        }
        state.failed.push(call);
        Err(io::Error::new(if fault == Fault::Full { ErrorKind::StorageFull } else { ErrorKind::Other }, EXCUSE))
    }

    fn bytes(&self, name: &str) -> io::Result<Arc<Vec<u8>>> {
        self.call(Call::Read, |State { image, .. }, _| Ok(image.files[image.find(name)?].bytes.clone()))
    }
}

impl Storage for Disk {
    fn path(&self, name: &str) -> PathBuf {
        PathBuf::from("disk").join(name)
    }

    fn create(&self, name: &str) -> io::Result<Box<dyn StorageFile>> {
        self.call(Call::Create, |State { image, .. }, _| {
            assert!(image.find(name).is_err(), "the name {name} is used again");
            let file = image.files.len();
            image.files.push(File::default());
            image.change(vec![(name.to_owned(), Some(file))]);
            Ok(Box::new(OpenFile { disk: self.clone(), file }) as _)
        })
    }

    fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        Ok(self.bytes(name)?.to_vec())
    }

    fn map(&self, name: &str) -> io::Result<FileBytes> {
        Ok(self.bytes(name)?.into())
    }

    fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        self.call(Call::Rename, |State { image, .. }, _| {
            image.change(vec![(from.to_owned(), None), (to.to_owned(), Some(image.find(from)?))]);
            Ok(())
        })
    }

    fn remove(&self, name: &str) -> io::Result<()> {
        self.call(Call::Remove, |State { image, .. }, _| {
            image.find(name).map(|_| image.change(vec![(name.to_owned(), None)]))
        })
    }

    fn list(&self) -> io::Result<Vec<String>> {
        self.call(Call::List, |state, _| Ok(state.image.names.keys().cloned().collect()))
    }

    fn sync_folder(&self) -> io::Result<()> {
        self.call(Call::SyncFolder, |state, fails| {
            state.has_retried_sync |= state.failed.contains(&Call::SyncFolder);
            if !fails {
                state.image.durable_names = state.image.names.clone();
                state.image.unsynced_changes.clear();
            }
            Ok(())
        })
    }

    fn try_lock(&self) -> io::Result<Option<Box<dyn Send + Sync>>> {
        self.call(Call::Lock, |_, _| self.lock.try_lock())
    }
}

struct OpenFile {
    disk: Disk,
    file: usize,
}

impl Write for OpenFile {
    /// Takes only some of the bytes, as a real write may. One that fails leaves half of those.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.disk.call(Call::Write, |state, fails| {
            let taken = if bytes.len() > 800 { bytes.len() * 2 / 3 } else { bytes.len() };
            let written = &bytes[..if fails { taken / 2 } else { taken }];
            Arc::make_mut(&mut state.image.files[self.file].bytes).write(written)
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl StorageFile for OpenFile {
    /// As on Linux, a sync after one that failed reports success and makes nothing durable.
    fn sync(&mut self) -> io::Result<()> {
        self.disk.call(Call::Sync, |state, fails| {
            let file = &mut state.image.files[self.file];
            state.has_retried_sync |= file.has_failed_sync;
            file.has_failed_sync |= fails;
            if !file.has_failed_sync {
                file.synced = file.bytes.len();
            }
            Ok(())
        })
    }
}
