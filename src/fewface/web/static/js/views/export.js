// Export: what can be made of the scanned photos and their names.

import { get, saveBlob } from "../api.js";
import { el, icon } from "../dom.js";
import { Status, button, heading } from "../feedback.js";
import { FolderFilter } from "../folders.js";
import { outcomes, startJob } from "../jobs.js";
import { Loader } from "../loader.js";
import { PeoplePicker, askName } from "../naming.js";
import { store } from "../store.js";
import { openAttendance } from "./attendance.js";

const POLICIES = {
  strangers: "Everyone who is not enrolled",
  only: "Only these people",
  except_for: "Everyone but these people",
};

const folder = new FolderFilter();
const made = outcomes((jobs) => jobs.filter(({ kind }) => kind !== "scan" && kind !== "weights"));
const picker = new PeoplePicker("Add a person");
const pickerLoader = new Loader({ load: () => picker.refresh(), draw() {} });
const policy = el(
  "select",
  {
    "aria-label": "Whom to cover",
    onchange: () => (picker.node.hidden = policy.value === "strangers"),
  },
  Object.entries(POLICIES).map(([value, label]) => el("option", { value }, label)),
);
picker.node.hidden = true;

async function start(path, json) {
  await startJob(path, json);
  scrollTo(0, 0);
}

const onPhotos = (path, json) => start(path, { paths: folder.paths, ...json });

async function forSomeone(title, work) {
  const who = await askName(title, "Continue", { mayBeNew: false });
  if (who) await work(who.reference);
}

async function blur() {
  if (policy.value === "strangers") return onPhotos("blur");
  await picker.takeTyped();
  if (!picker.people.length) throw new Error("Add at least one person first.");
  return onPhotos("blur", { [policy.value]: picker.references });
}

function card(symbol, title, text, actions, ...options) {
  const status = new Status();
  const buttons = Object.entries(actions).map(([label, work]) =>
    button("plain", label, () => status.run("Working", work)),
  );
  return el(
    "section.card.stack.tight",
    el("h2", icon(symbol), title),
    el("p.muted.grow", text),
    options,
    el("div.actions", buttons),
    status.node,
  );
}

const ofPhotos = [
  card(
    "tick",
    "Attendance",
    "Who is present, who is only suggested and who is absent, in all and by day.",
    {
      "Show attendance": () => openAttendance(folder.paths),
    },
  ),
  card(
    "tag",
    "Face tags",
    "Names for your photo manager. Sidecars go beside the photos; Lightroom needs tagged copies. Originals are never changed.",
    {
      "Write sidecars": () => onPhotos("tag"),
      "Make tagged copies": () => onPhotos("tag", { copies: true }),
    },
  ),
  card(
    "people",
    "Photos by person",
    "Copies of the photos in which someone is confirmed or recognised.",
    {
      "One person's photos": () =>
        forSomeone("Whose photos?", (name) => onPhotos("find", { name })),
      "A folder for each": () => onPhotos("sort"),
    },
  ),
  card(
    "blur",
    "Blurred copies",
    "Copies of photos with faces covered, and with no location or tags. Videos are left out.",
    { "Make blurred copies": blur },
    policy,
    picker.node,
  ),
  card("table", "Every face", "A spreadsheet with a row a face: its file, place, state and name.", {
    "Save faces as CSV": async () =>
      saveBlob(await get("faces.csv", { path: folder.paths }), "faces.csv"),
  }),
];
const ofPeople = card(
  "download",
  "The gallery",
  "The enrolled faces as plain folders and a manifest: a backup, or the answer to someone who asks for their data.",
  {
    "Export everyone": () => start("export"),
    "Export one person": () => forSomeone("Whose data?", (person) => start("export", { person })),
  },
);

export const node = el(
  "section.stack",
  el("div.spread.wrap", heading("Export", "Take the results away."), folder.node),
  made.node,
  el("div.exports", ofPhotos, ofPeople),
);

export function refresh() {
  for (const part of [folder.node, ...ofPhotos]) part.hidden = !store.summary.files;
  made.refresh();
  return pickerLoader.refresh();
}
