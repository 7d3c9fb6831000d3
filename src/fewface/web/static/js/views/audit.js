// Audit: how well the gallery works, and each doubt with its fix.

import { call, change, gallery } from "../api.js";
import { confirmed } from "../dialogs.js";
import { el, fill, icon, named } from "../dom.js";
import { Status, button, growingList, heading } from "../feedback.js";
import { storedFace } from "../pictures.js";
import { counted, number, percent } from "../words.js";

// A larger gallery's audit is long enough to wait until it is asked for.
const MOST_PHOTOS_UNASKED = 1000;
const KINDS = {
  mislabelled: "Perhaps the wrong name",
  "same-person": "Perhaps one person",
  duplicate: "Duplicate",
  poor: "Poor photo",
  "enrolled-stranger": "Not a stranger",
};
const FIXES = {
  move: (names) => [["Move to ", named(names.at(-1))], "Someone left with no photo is removed."],
  merge: (names) => [["Merge into ", named(names[1])], ["The name ", named(names[0]), " is removed."]],
  remove: () => ["Remove photo", "It is erased for good, and its person too if it is their last."],
};

const status = new Status();
const report = el("div.stack");
let audited = null;

export const node = el(
  "section.stack",
  el(
    "div.spread.wrap",
    heading("Audit", "Each photo is held out in turn and tested against the rest."),
    button("plain", "Run audit", run),
  ),
  status.node,
  report,
);

export function refresh() {
  if (audited === JSON.stringify(gallery.summary)) return;
  fill(report, el("div.card.empty", icon("tick"), el("p", "Run the audit to look for mistakes. A large gallery takes minutes.")));
  if (gallery.summary.photos <= MOST_PHOTOS_UNASKED) run();
}

function run() {
  fill(report);
  return status.run(`Checking ${counted(gallery.summary.photos, "photo")}`, async () => {
    const summary = JSON.stringify(gallery.summary);
    draw(await call("GET", "audit"));
    audited = summary;
  });
}

function draw(audit) {
  const { findings, accuracy, tradeoff } = audit;
  const tested = `of ${counted(tradeoff.people_tested, "held-out photo")}`;
  const untested = "needs two photos of someone";
  const settle = (fixed) => {
    audited = JSON.stringify(gallery.summary);
    draw({ ...audit, findings: findings.filter((finding) => !overlap(finding, fixed)) });
    status.say("Fixed. Run the audit again for new figures.");
    status.catchFocus();
  };
  fill(
    report,
    el(
      "div.tiles",
      tile("Right person first", accuracy, accuracy === null ? `${untested}, and two people` : tested),
      tile("Missed", tradeoff.missed, tradeoff.missed === null ? untested : `with ${percent(tradeoff.false_accept)} of strangers let in`),
      el("div.card", el("small", "To look at"), el("strong", number(findings.length)), el("small", "doubtful photos and names")),
    ),
    findings.length
      ? el("div.card", growingList("ul.rows.findings", findings, (finding) => row(finding, settle)))
      : el("div.card.empty", icon("tick"), el("h2", "Nothing looks wrong")),
  );
}

const tile = (title, share, note) =>
  el("div.card", el("small", title), el("strong", share === null ? "–" : percent(share)), el("small", note));

/** Whether a fix has taken away a photo or a name that a finding speaks of. */
const overlap = (finding, fixed) =>
  finding.photo_ids.includes(fixed.photo_ids[0]) || (fixed.fix === "merge" && finding.names.includes(fixed.names[0]));

function row(finding, settle) {
  const own = new Status();
  const words = () => FIXES[finding.fix](finding.names);
  async function fix() {
    const [action, consequence] = words();
    if (!(await confirmed([action, "?"].flat(), consequence, words()[0], storedFace(finding.photo_ids[0])))) return;
    await own.run("Fixing", async () => {
      await change("POST", "audit/fix", { json: finding });
      settle(finding);
    });
  }
  return el(
    "li",
    el("div.faces", finding.photo_ids.map((id) => storedFace(id, `Photo ${id}`))),
    el("div.grow", el("strong", KINDS[finding.kind]), el("p.muted", finding.message), own.node),
    button("plain", el("span.caption", words()[0]), fix),
  );
}
