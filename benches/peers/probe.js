// Runs before the page's own scripts, and watches it from outside.
window.probe = (() => {
  const find = selector => document.querySelector(selector);
  const when = (target, type) => new Promise(done => target.addEventListener(type, done, { once: true, capture: true }));

  // Runs in the page and in each worker. Gives a function for the size of the wasm memory there.
  function watchMemory() {
    let instance;
    const { Instance, instantiateStreaming } = WebAssembly;
    WebAssembly.Instance = new Proxy(Instance, { construct: (_, args) => (instance = new Instance(...args)) });
    WebAssembly.instantiateStreaming = async (...args) => ({ instance } = await instantiateStreaming(...args));
    return () => instance.exports.memory.buffer.byteLength;
  }

  // A worker reports its memory ahead of each message, its greeting included. The page never sees these reports.
  function reportMemory(size) {
    const post = postMessage.bind(self);
    self.postMessage = (...args) => {
      post({ probedMemory: size() });
      post(...args);
    };
  }
  const { createObjectURL } = URL, { Worker } = window, workers = new Map();
  URL.createObjectURL = blob => createObjectURL(blob.type !== "text/javascript" ? blob
    : new Blob([blob, `;(${reportMemory})((${watchMemory})())`], { type: blob.type }));
  window.Worker = class extends Worker {
    constructor(...args) {
      super(...args);
      this.addEventListener("message", event => {
        if (!event.data.probedMemory) return;
        event.stopImmediatePropagation();
        workers.set(this, event.data.probedMemory);
        probe.workerMemory = Math.max(probe.workerMemory, event.data.probedMemory);
      });
    }
    terminate() {
      workers.delete(this);
      super.terminate();
    }
  };

  // Resolves in the first task after the next frame.
  const frame = () => new Promise(done => requestAnimationFrame(() => scheduler.postTask(done, { priority: "user-blocking" })));

  const send = (target, Kind, type, fields) => target.dispatchEvent(new Kind(type, { bubbles: true, cancelable: true, ...fields }));
  function set(label, value, type) {
    const control = find(`[aria-label="${label}"]`);
    control[control.options ? "selectedIndex" : "value"] = value;
    send(control, Event, type);
  }

  return {
    // The largest that any worker has reported, in bytes.
    workerMemory: 0,
    pageMemory: watchMemory(),
    liveWorkerMemory: () => [...workers.values()].reduce((sum, bytes) => sum + bytes, 0),

    // As a person does before a drop: moves the pointer over the page, and takes a second.
    async approach() {
      send(document.body, PointerEvent, "pointerover");
      await new Promise(done => setTimeout(done, 1000));
      do await frame(); while (!workers.size);
    },

    // The time of the first User Timing mark of a name after another time.
    marked: (name, after) => new Promise(done => new PerformanceObserver((list, observer) => {
      const mark = list.getEntriesByName(name).find(entry => entry.startTime > after);
      if (!mark) return;
      observer.disconnect();
      done(mark.startTime);
    }).observe({ type: "mark", buffered: true })),

    // Sets `opening` to the times from the next event of a type until the first picture, and until all files are joined.
    expect(type) {
      this.opening = when(window, type).then(async ({ timeStamp }) => {
        performance.mark("bench:part");
        const shown = await this.marked("fusionscope:opened", timeStamp);
        await this.marked("fusionscope:ready", shown);
        const read = performance.mark("bench:end").startTime;
        if (find("[role=alert]")) throw new Error(find("[role=alert]").textContent);
        return [shown - timeStamp, read - timeStamp];
      });
    },

    // Calls `action` with 0, 1, 2 and so on, and lets some frames pass after each. Marks cut the trace into frames.
    async repeat(count, frames, action) {
      await frame();
      for (let index = 0; index < count * frames; index++) {
        performance.mark("bench:part");
        if (index % frames === 0) action(index / frames);
        await frame();
      }
      performance.mark("bench:end");
    },

    key: key => send(document.body, KeyboardEvent, "keydown", { key }),
    keepPlaying: () => find("button[title=Pause]") || probe.key(" "),
    seek: step => set("Step", step, "input"),
    search: text => set("Search", text, "input"),
    choose: (label, index) => set(label, (index + find(`[aria-label="${label}"]`).length) % find(`[aria-label="${label}"]`).length, "change"),
    follow: fragment => (location.hash = fragment),
    sort(index) {
      const headings = document.querySelectorAll("[aria-label=Kernels] th button");
      headings[index % headings.length].click();
    },
    wheel(deltaY, ctrlKey) {
      const canvas = find("[aria-label=Graph] canvas");
      this.middle ??= (({ x, y, width, height }) => ({ clientX: x + width / 2, clientY: y + height / 2 }))(canvas.getBoundingClientRect());
      send(canvas, WheelEvent, "wheel", { deltaY, ctrlKey, ...this.middle });
    },
  };
})();
