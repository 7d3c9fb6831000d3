// Audit: how well the gallery works, and each doubt with its fix.

import { get } from "../api.js";
import { el, fill, icon, named } from "../dom.js";
import { movePhoto } from "../enrolling.js";
import { Status, announce, button, catchFocus, emptyCard, heading, waiting } from "../feedback.js";
import { GrowingList } from "../lists.js";
import { Loader } from "../loader.js";
import { merge } from "../merging.js";
import { personOf } from "../people.js";
import { storedFace } from "../pictures.js";
import { removePhoto } from "../removing.js";
import { store } from "../store.js";
import { counted, number, percent } from "../words.js";

// A larger gallery's audit is long enough to wait until it is asked for.
const MOST_PHOTOS_UNASKED = 3000;
const KINDS = {
  mislabelled: "Perhaps the wrong name",
  "same-person": "Perhaps one person",
  outlier: "Unlike their other photos",
  duplicate: "Duplicate",
  poor: "Poor photo",
  "enrolled-stranger": "Not a stranger",
};
const FIXES = {
  move: ["Move photo", move],
  merge: ["Merge", mergeBoth],
  remove: ["Remove photo", ({ photo_ids: ids }) => removePhoto(ids[0])],
};

/** The last audit, and the revision that it holds for. */
let audit = null;
let auditedAt = null;
let isAsked = false;
let isSettling = false;

const report = el("div.stack");
const findings = new GrowingList(
  "ul.rows.findings",
  { key: (finding) => JSON.stringify(finding), draw: row },
  25,
);
const loader = new Loader({ key: () => store.peopleStamp, load, draw });
const title = heading("Audit", "Each photo is held out in turn and tested against the rest.");

export const node = el(
  "section.stack",
  el("div.spread.wrap", title, button("plain", "Run audit", run)),
  loader.status.node,
  report,
);

export function refresh() {
  if (!isSettling && auditedAt !== store.peopleStamp) loader.refresh();
}

function run() {
  isAsked = true;
  loader.reload();
}

async function load() {
  const { photos } = store.summary;
  const stamp = store.peopleStamp;
  if (!isAsked && photos > MOST_PHOTOS_UNASKED) return { stamp, answer: null };
  fill(report, el("div.card.empty", waiting(`Checking ${counted(photos, "photo")}`)));
  return { stamp, answer: await get("audit").finally(() => fill(report)) };
}

function draw({ stamp, answer }) {
  [auditedAt, audit, isAsked] = [stamp, answer, false];
  if (!audit)
    return fill(
      report,
      el("div.card.empty", icon("tick"), el("p", "Run the audit to look for mistakes.")),
    );
  const { accuracy, tradeoff } = audit;
  const tested = `of ${counted(tradeoff.people_tested, "held-out photo")}`;
  const letIn = `${tradeoff.measured ? "" : "an estimated "}${percent(tradeoff.false_accept)}`;
  const untested = "needs two photos of someone";
  findings.set(audit.findings);
  fill(
    report,
    el(
      "div.tiles",
      tile(
        "Right person first",
        percent(accuracy),
        accuracy === null ? `${untested}, and two people` : tested,
      ),
      tile(
        "Missed",
        percent(tradeoff.missed),
        tradeoff.missed === null ? untested : `with ${letIn} of strangers let in`,
      ),
      tile("To look at", number(audit.findings.length), "doubtful photos and names"),
    ),
    audit.findings.length
      ? el("div.card", findings.node)
      : emptyCard("tick", "Nothing looks wrong"),
  );
}

const tile = (title, figure, note) =>
  el("div.card", el("small", title), el("strong", figure), el("small", note));

/** Whether a fix may have taken away a photo or a name that a finding speaks of. */
const overlap = (finding, fixed) =>
  finding.photo_ids.includes(fixed.photo_ids[0]) || finding.names.includes(fixed.names[0]);

/** A large gallery is not audited anew for each fix: the findings that it touched are dropped. */
async function settle(finding, work) {
  isSettling = store.summary.photos > MOST_PHOTOS_UNASKED;
  try {
    if ((await work(finding)) && isSettling) {
      const left = audit.findings.filter((other) => !overlap(other, finding));
      draw({ stamp: store.peopleStamp, answer: { ...audit, findings: left } });
    }
  } finally {
    isSettling = false;
    refresh();
  }
  catchFocus(title.firstChild);
}

async function move({ photo_ids: ids, names }) {
  const person = personOf(await get("person", { name: names.at(-1) }));
  if (!(await movePhoto(ids[0], person))) return false;
  announce("The photo is moved to ", named(person.label), ".");
  return true;
}

async function mergeBoth({ names }) {
  return merge(...(await Promise.all(names.map((name) => get("person", { name })))));
}

async function dismiss(finding) {
  await store.change("POST", "audit/dismiss", { json: finding });
  announce("That will not be reported again.");
  return true;
}

function row(finding) {
  const status = new Status();
  const [label, fix] = FIXES[finding.fix];
  const doing = (work) => () => status.run("Working", () => settle(finding, work));
  return el(
    "li",
    el(
      "div.faces",
      finding.photo_ids.map((id) => storedFace(id, `Photo ${id}`)),
    ),
    el("div.grow", el("strong", KINDS[finding.kind]), el("p.muted", finding.message), status.node),
    el(
      "div.actions",
      button("plain", label, doing(fix)),
      button("quiet", "It is fine", doing(dismiss)),
    ),
  );
}
