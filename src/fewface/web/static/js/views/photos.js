// Photos: scan folders, and browse or search what was scanned.

import { get } from "../api.js";
import { confirmed } from "../dialogs.js";
import { el, fill, icon, named } from "../dom.js";
import { PhotoKind } from "../dropzone.js";
import { Status, button, emptyCard, heading } from "../feedback.js";
import { FolderFilter, NO_FOLDERS, chooseFolder } from "../folders.js";
import { outcomes, startJob } from "../jobs.js";
import { PagedList } from "../lists.js";
import { Loader } from "../loader.js";
import { PeoplePicker } from "../naming.js";
import { labelOf } from "../people.js";
import { scannedPhoto } from "../pictures.js";
import { store } from "../store.js";
import { readyToStart } from "../weights.js";
import { baseName, counted, joined, number, peopleCount } from "../words.js";
import { openPhoto } from "./photo.js";

const PAGE = 48;
const NAMES_SHOWN = 6;
const STEPS = [
  ["Scan", "fewface remembers the faces in your photos and videos. The files are never changed."],
  ["Name", "Name each group of faces once, or enrol a portrait of each person."],
  [
    "Take away",
    "Face tags for your photo manager, attendance, each person's photos, blurred copies.",
  ],
];

const status = new Status();
const kind = new PhotoKind();
const picker = new PeoplePicker("Who is in it?", refresh);
const folder = new FolderFilter(refresh);
const lastScan = outcomes((jobs) => jobs.filter((job) => job.kind === "scan").slice(0, 1));
const count = el("span.muted", { "aria-live": "polite" });
const nextStep = el("div");
const welcome = el("div.stack");
const forgetButton = button("plain.warning", "Forget folder", forget);
const scanButton = button("primary", [icon("scan"), "Scan a folder"], async () => {
  const paths = await chooseFolder("Scan a folder", "Scan", kind.node);
  if (paths) scan(paths);
});

const query = () => ({ person: picker.references, path: folder.paths });
const files = new PagedList("ul.photos", {
  size: PAGE,
  query,
  async load(page) {
    await picker.refresh();
    const { total, files } = await get("files", { ...page, ...query() });
    return { total, items: files };
  },
  key: (file) => file.id,
  look: (file) => [file.file, whoIsIn(file)],
  draw: card,
  drawn: ({ total }) => (count.textContent = counted(total, "photo")),
  empty: () => emptyCard("photo", "No photo shows them all"),
});
const browser = el(
  "div.stack",
  nextStep,
  el("div.toolbar", picker.node, folder.node, forgetButton, count),
  files.node,
);
const guide = new Loader({
  key: () => [store.stamp, store.summary.files > 0],
  load: () => (store.summary.files ? store.overview() : get("folders")),
  draw: (answer) => (Array.isArray(answer) ? drawWelcome(answer) : drawNextStep(answer)),
});

export const node = el(
  "section.stack",
  el("div.spread.wrap", heading("Photos"), scanButton),
  status.node,
  guide.status.node,
  lastScan.node,
  welcome,
  browser,
);

export function open({ people }) {
  picker.set(people);
  folder.set([]);
  files.clear();
}

export function refresh() {
  const hasFiles = store.summary.files > 0;
  welcome.hidden = hasFiles;
  browser.hidden = scanButton.hidden = !hasFiles;
  scanButton.disabled = welcome.inert = Boolean(store.running);
  forgetButton.hidden = !folder.paths.length;
  lastScan.refresh();
  return Promise.all([guide.refresh(), hasFiles && files.refresh()]);
}

async function scan(paths) {
  if (await readyToStart())
    status.run("Starting", () => startJob("scan", { paths, ...kind.options }));
}

async function forget() {
  const { paths } = folder;
  const consequence =
    "Its faces and your answers on them are erased from the gallery for good, and so is anyone " +
    "who has no other photo. The files stay as they are.";
  if (!(await confirmed(`Forget ${baseName(paths[0])}?`, consequence, "Forget"))) return;
  await status.run("Forgetting", async () => {
    folder.set([]);
    const gone = await store.change("POST", "forget", { json: { paths } }).finally(refresh);
    const people = gone.people ? `, and ${peopleCount(gone.people)} with no other photo` : "";
    status.say(`Forgot ${counted(gone.files, "file")}${people}.`);
  });
}

function drawWelcome(folders) {
  const enrol = el("a.button.plain", { href: "#enrol" }, "Enrol people");
  const name = folders.length === 1 ? `“${baseName(folders[0].path)}”` : "all folders";
  const actions = folders.length
    ? [
        button("primary", `Scan ${name}`, () => scan([])),
        button("plain", "Choose a folder", () => scanButton.click()),
      ]
    : [];
  fill(
    welcome,
    emptyCard(
      "scan",
      "Find out who is in your photos",
      el(
        "p",
        folders.length ? "Nothing leaves this machine. You can stop and go on later." : NO_FOLDERS,
      ),
      el("div.actions", actions, enrol),
    ),
    el(
      "ol.steps",
      STEPS.map(([title, text]) => el("li.card", el("strong", title), el("p", text))),
    ),
  );
}

function drawNextStep({ faces, groups }) {
  const open = [
    faces.suggested && `${counted(faces.suggested, "suggestion")} to check`,
    groups && `${counted(groups, "group")} without a name`,
  ].filter(Boolean);
  const total = faces.confirmed + faces.named + faces.suggested + faces.unknown;
  const words = `${number(faces.confirmed + faces.named)} of ${counted(total, "face")} have a name`;
  fill(
    nextStep,
    el(
      "p.notice.note",
      el("span", `${[words, ...open].join(", ")}.`),
      open.length ? el("a.button.plain", { href: "#review" }, "Review them") : null,
    ),
  );
}

function whoIsIn({ faces }) {
  const names = [...new Set(faces.filter(({ name }) => name !== null).map(labelOf))];
  const unnamed = faces.filter(({ state }) => state === "suggested" || state === "unknown").length;
  return { names, unnamed };
}

function card(file) {
  const { names, unnamed } = whoIsIn(file);
  const parts = [
    ...names.slice(0, NAMES_SHOWN).map(named),
    names.length > NAMES_SHOWN && `${number(names.length - NAMES_SHOWN)} more`,
    unnamed && el("span.unknown", `${number(unnamed)} unnamed`),
  ].filter(Boolean);
  const content = [
    scannedPhoto(file.id),
    file.is_video && el("span.badge", "Video"),
    el("span.names", parts.length ? joined(parts) : el("span.muted", "No faces")),
    el("small", baseName(file.file)),
  ];
  const show = async () => {
    const last = await openPhoto(file.id, { step: stepper(file) });
    files.list.nodeOf(last)?.firstChild.focus();
  };
  return el("li", button("tile", content, show));
}

/** Gives the id of the photo so many places on from the last, across pages. */
function stepper(first) {
  let place = files.offset + files.items.findIndex(({ id }) => id === first.id);
  return async (places) => {
    if (place + places < 0) return;
    const [file] = (await get("files", { ...query(), offset: place + places, limit: 1 })).files;
    if (file) place += places;
    return file?.id;
  };
}
