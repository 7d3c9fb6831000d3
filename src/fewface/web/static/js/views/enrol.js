// Enrol: take photos in, have them named, then send them.

import { el } from "../dom.js";
import { Dropzone } from "../dropzone.js";
import { catchFocus, heading } from "../feedback.js";
import { store } from "../store.js";
import { planForm } from "./plan.js";
import { Report } from "./report.js";

const STEPS = [
  ["Add photos", "One to five of each person, facing the camera. Different days and lights help."],
  ["Name them", "Type a name, or drop a folder that holds a folder a person."],
  ["Find them", "Scan an event's photos, or drop one on Identify. Anyone else stays unknown."],
];

const steps = el(
  "ol.steps",
  STEPS.map(([title, text]) => el("li.card", el("strong", title), el("p", text))),
);
const forms = el("div.stack");
const reportNodes = el("div.stack");
const reports = [];
const dropzone = new Dropzone({
  title: "Drop photos or folders",
  hint: "Only faces are kept.",
  severalShots: true,
  onPhotos: ask,
});

export const node = el(
  "section.stack",
  heading("Enrol", "Teach the gallery who people are."),
  dropzone.node,
  steps,
  forms,
  reportNodes,
);

export function refresh() {
  dropzone.compact = forms.hasChildNodes() || reports.length > 0;
  steps.hidden = store.summary.people > 0 || forms.hasChildNodes() || reports.length > 0;
  return Promise.all(reports.map((report) => report.refresh()));
}

async function ask(picks) {
  const form = await planForm(picks, enrol, () => {
    form.remove();
    refresh();
    catchFocus(dropzone.node.querySelector("button"));
  });
  forms.prepend(form);
  refresh();
  form.querySelector("input").focus();
}

function enrol(groups, isByFile) {
  const report = new Report(groups, dropzone.options, isByFile);
  reports.push(report);
  reportNodes.prepend(report.node);
  report.start();
}
