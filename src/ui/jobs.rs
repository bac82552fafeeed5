//! Gets each source's files, and has a worker do the state's tasks on them.

use futures::channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};
use futures::future::{LocalBoxFuture, RemoteHandle, Shared};
use futures::{FutureExt, StreamExt};
use yew::Callback;

use super::choose::{Files, Listing};
use super::download;
use super::worker::{Starting, Worker};
use crate::compilation::{Phase, Progress, Reply, Task};
use crate::view::Source;

/// Files that may still be being listed or downloaded. That stops when the last of these is dropped.
type Pending = Shared<LocalBoxFuture<'static, Result<Files, String>>>;

type Request = (Vec<(Source, Pending)>, Task);

#[derive(Default)]
pub struct Jobs {
    files: Vec<(Source, Pending)>,
    local_sources: u32,
    /// It is started ahead of time, so that a drop doesn't wait for it.
    spare: Option<Starting>,
    running: Option<Running>,
}

/// One worker, which does task after task. Dropping this ends it.
struct Running {
    tasks: UnboundedSender<Request>,
    _work: RemoteHandle<()>,
}

impl Jobs {
    pub fn add(&mut self, Listing { title, files }: Listing) -> Source {
        self.local_sources += 1;
        let source = Source::Local(self.local_sources, title.into());
        self.files.push((source.clone(), files.shared()));
        source
    }

    pub fn keep_only(&mut self, sources: &[Source]) {
        self.files.retain(|(source, _)| sources.contains(source));
    }

    pub fn prepare(&mut self) {
        if self.running.is_none() {
            self.spare.get_or_insert_with(Worker::start);
        }
    }

    pub fn stop(&mut self) {
        self.running = None;
    }

    pub fn run(&mut self, sources: &[Source], task: Task, reply: Callback<Reply>) {
        let files = sources.iter().map(|source| (source.clone(), self.files_of(source))).collect();
        let running = self.running.get_or_insert_with(|| {
            let (tasks, requests) = unbounded();
            let worker = self.spare.take().unwrap_or_else(Worker::start);
            let (work, handle) = async move {
                if let Err(problem) = serve(worker, requests, &reply).await {
                    reply.emit(Reply::Done(vec![problem]));
                }
            }
            .remote_handle();
            wasm_bindgen_futures::spawn_local(work);
            Running { tasks, _work: handle }
        });
        let _ = running.tasks.unbounded_send((files, task));
    }

    fn files_of(&mut self, source: &Source) -> Pending {
        if let Some((_, files)) = self.files.iter().find(|(known, _)| known == source) {
            return files.clone();
        }
        let files = download::files(source.clone()).boxed_local().shared();
        self.files.push((source.clone(), files.clone()));
        files
    }
}

/// Waits for the files of each request, and has the worker do its task on them.
async fn serve(
    worker: Starting,
    mut requests: UnboundedReceiver<Request>,
    reply: &Callback<Reply>,
) -> Result<(), String> {
    let mut worker = worker.await?;
    while let Some((sources, task)) = requests.next().await {
        let (mut title, mut all) = (String::new(), Vec::new());
        for (source, files) in sources {
            if files.peek().is_none() {
                let phase =
                    if matches!(source, Source::Local(..)) { Phase::Listing } else { Phase::Downloading };
                reply.emit(Reply::Progress(Progress { phase, done: 0, total: 0 }));
            }
            all.extend_from_slice(&files.await?);
            title = source.title().to_owned();
        }
        worker.ask(&task, &all, reply).await.map_err(|crash| format!("{title}: {crash}"))?;
    }
    Ok(())
}
