// Enrol: take photos in, have them named, then send them one by one.

import { gallery, storePhoto } from "../api.js";
import { el, fill } from "../dom.js";
import { Dropzone } from "../dropzone.js";
import { Batches, heading } from "../feedback.js";
import { byFolder } from "../files.js";
import { Outcomes } from "./outcomes.js";
import { review } from "./review.js";

const STEPS = [
  ["Add photos", "One to five of each person, facing the camera. Different days and lights help."],
  ["Name them", "Type a name, or drop a folder that holds a folder a person."],
  ["Identify", "Drop a new photo to see who is in it. Anyone else comes back as unknown."],
];

const steps = el(
  "ol.steps",
  STEPS.map(([title, text]) => el("li.card", el("strong", title), el("p", text))),
);
const workspace = el("div.stack");
const reports = el("div.stack");
const batches = new Batches();
const dropzone = new Dropzone({
  title: "Drop photos or folders",
  hint: "Only faces are kept.",
  severalShots: true,
  onPhotos: (picks) => ask(byFolder(picks)),
});

export const node = el(
  "section.stack",
  heading("Enrol", "Teach the gallery who people are."),
  steps,
  dropzone.node,
  batches.node,
  workspace,
  reports,
);

gallery.addEventListener("change", arrange);
// A report must not go on showing someone who has since been removed.
gallery.addEventListener("removal", () => node.isConnected || fill(reports));

function arrange() {
  dropzone.compact = workspace.hasChildNodes() || reports.hasChildNodes();
  steps.hidden = gallery.summary.people > 0 || workspace.hasChildNodes();
}

/** Show groups of {name, picks} for the user to name and send. */
function ask(groups) {
  const form = review(groups, (jobs) => {
    form.remove();
    if (jobs) enrol(jobs);
    arrange();
  });
  workspace.prepend(form);
  arrange();
  form.querySelector("input").focus();
}

async function enrol(picks) {
  const jobs = picks.map((pick) => ({ ...pick, options: dropzone.options }));
  const outcomes = new Outcomes();
  reports.prepend(outcomes.node);
  outcomes.focus();
  const work = async (job) => {
    const { file, name, options } = job;
    if (!name) return outcomes.skip(job, new Error("It was given no name."));
    outcomes.add(job, await storePhoto("enrol", file, { ...options, name, file: file.name }));
  };
  const left = await batches.add("Enrolling", jobs, work, (job, problem) =>
    outcomes.skip(job, problem),
  );
  outcomes.finish();
  if (left.length)
    ask([...Map.groupBy(left, (job) => job.name)].map(([name, own]) => ({ name, picks: own })));
}
