// The server's long work: starting it, its progress on every screen, and what came of it.

import { saveLarge } from "./api.js";
import { openDialog } from "./dialogs.js";
import { el, fill, icon } from "./dom.js";
import { Status, announce, button, iconButton, toast } from "./feedback.js";
import { KeyedList } from "./lists.js";
import { served } from "./pictures.js";
import { follow, store } from "./store.js";
import { baseName, counted, number, peopleCount } from "./words.js";

const CUT_OFF =
  "The server was stopped in the middle of its work. Start that again: a scan goes on where it was.";

function scanWords(counts) {
  const others = ["changed", "moved", "unchanged", "missing"].filter((key) => counts[key]);
  const files = [
    counted(counts.new, "new file"),
    ...others.map((key) => `${number(counts[key])} ${key}`),
  ];
  const tags = counts.tags ? `, and read ${counted(counts.tags, "face tag")}` : "";
  return `${files.join(", ")}. Found ${counted(counts.faces, "new face")}${tags}.`;
}

const KINDS = {
  scan: ["Scan", scanWords],
  weights: ["Weights", () => "The pretrained weights are installed."],
  tag: [
    "Face tags",
    ({ faces, files }) => `Tagged ${counted(faces, "face")} in ${counted(files, "file")}.`,
  ],
  sort: [
    "Sorted copies",
    ({ files, people }) => `Made ${counted(files, "copy", "copies")} for ${peopleCount(people)}.`,
  ],
  find: ["A person's photos", ({ files }) => `Copied ${counted(files, "photo")}.`],
  blur: [
    "Blurred copies",
    ({ faces, files }) => `Covered ${counted(faces, "face")} in ${counted(files, "photo")}.`,
  ],
  export: ["Export", ({ faces }) => `Exported ${counted(faces, "face")}.`],
};

export const startJob = (path, json = {}) => store.change("POST", path, { json });

/** Resolves to the job once it has ended; undefined if the server no longer knows it. */
export function ended({ id }) {
  const { promise, resolve } = Promise.withResolvers();
  const check = () => store.running?.id !== id && resolve(store.jobs.find((job) => job.id === id));
  follow(check, promise);
  check();
  return promise;
}

/** The running job's bar. It is hidden while there is none. */
export class JobBar {
  #label = el("strong");
  #bar = el("progress", { "aria-label": "Progress" });
  #count = el("span");
  #stop = button("quiet", "Stop", () =>
    new Status().run("", () => store.change("POST", `jobs/${store.running.id}/stop`)),
  );
  node = el("div.batch", { hidden: true }, this.#label, this.#bar, this.#count, this.#stop);

  draw() {
    const job = store.running;
    this.node.hidden = !job;
    if (!job) return;
    const isDownload = job.kind === "weights" && job.step !== "Describing";
    const isCounting = job.done < job.total;
    this.#label.textContent = isDownload ? "Downloading" : job.step || "Starting";
    this.#count.textContent =
      isCounting && !isDownload ? `${number(job.done)} of ${number(job.total)}` : "";
    this.#stop.textContent = job.state === "stopping" ? "Stopping" : "Stop";
    if (isCounting) Object.assign(this.#bar, { max: job.total, value: job.done });
    else this.#bar.removeAttribute("value");
  }
}

function wordsOf({ kind, state, counts, error, done, total }) {
  if (state === "failed") return error;
  if (state === "stopped") return `Stopped after ${number(done)} of ${number(total)}.`;
  return KINDS[kind][1](counts);
}

/** Cards for the jobs that have ended, of those that `pick` returns. */
export function outcomes(pick) {
  const list = new KeyedList("ul.stack.tight.jobs", { key: ({ id }) => id, draw: outcome });
  const refresh = () => list.set(pick(store.jobs).filter((job) => job !== store.running));
  return { node: list.node, refresh };
}

function outcome(job) {
  const status = new Status();
  const act = (work) => () => status.run("Working", work);
  const notes = Object.entries(job.notes);
  const mayResume = job.kind === "scan" && job.state !== "done";
  const download = () => saveLarge(`jobs/${job.id}/zip`, `${baseName(job.folder)}.zip`);
  return el(
    "li.card.job",
    { "data-job": job.id },
    el(
      "div.grow",
      el(
        "p",
        el("strong", `${KINDS[job.kind][0]}: `),
        el(job.error ? "span.warning" : "span", wordsOf(job)),
      ),
      job.folder && el("p.muted.fine", "Saved in ", job.folder),
      job.sheets > 0 &&
        el("p.fine", "No detector finds every face. Check them before you publish."),
      notes.length > 0 &&
        el(
          "details.fine",
          el(
            "summary",
            `${counted(Math.max(job.counts.skipped, notes.length), "file")} with a problem`,
          ),
          el(
            "ul.muted",
            notes.map(([file, note]) => el("li", `${file}: ${note}`)),
          ),
        ),
      status.node,
    ),
    el(
      "div.actions",
      mayResume &&
        button(
          "primary",
          "Resume",
          act(() => startJob("scan", job.request)),
        ),
      job.sheets > 0 && button("plain", "Check the copies", () => showSheets(job)),
      job.folder && button("primary", [icon("download"), "Download"], act(download)),
      iconButton(
        "close",
        "Dismiss",
        act(() => store.change("DELETE", `jobs/${job.id}`)),
      ),
    ),
  );
}

function showSheets({ id, sheets }) {
  const sheet = (_, place) =>
    served(
      "figure.contact-sheet",
      `jobs/${id}/sheets/${place + 1}`,
      {},
      `Contact sheet ${place + 1}`,
    );
  openDialog("full", "Blurred copies", ...Array.from({ length: sheets }, sheet));
}

/** Show the bar under the page's header, and say when a job ends on another screen. */
export function watchJobs(holder) {
  const bar = new JobBar();
  let watched;
  fill(holder, bar.node);
  follow(() => {
    bar.draw();
    const last = watched;
    watched = store.running?.id;
    if (!last || last === watched) return;
    const job = store.jobs.find(({ id }) => id === last);
    if (!job) return toast("error", el("span", CUT_OFF));
    if (job.kind === "weights" || document.querySelector(`[data-job="${job.id}"]`)) return;
    const words = `${KINDS[job.kind][0]}: ${wordsOf(job)}`;
    if (job.error) toast("error", el("span", words));
    else
      announce(words, " ", el("a", { href: job.kind === "scan" ? "#photos" : "#export" }, "Show"));
  });
}
