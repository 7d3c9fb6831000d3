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
  move: {
    action: (names) => ["Move to ", named(names.at(-1))],
    consequence: "Someone left with no photo is removed.",
  },
  merge: {
    action: (names) => ["Merge into ", named(names[1])],
    consequence: "Their photos are joined, and the other name is removed.",
  },
  remove: {
    action: () => ["Remove photo"],
    consequence: "It is erased for good, and its person too if it is their last.",
  },
};

const status = new Status();
const report = el("div.stack");
let drawnAt = null;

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
  if (drawnAt === gallery.summary.modified) return;
  fill(
    report,
    el(
      "div.card.empty",
      icon("tick"),
      el("p", "Run the audit to look for mistakes. A large gallery takes minutes."),
    ),
  );
  if (gallery.summary.photos <= MOST_PHOTOS_UNASKED) run();
}

function run() {
  fill(report);
  return status.run(`Checking ${counted(gallery.summary.photos, "photo")}`, async () => {
    const { modified } = gallery.summary;
    draw(await call("GET", "audit"));
    drawnAt = modified;
  });
}

function draw(audit) {
  const { findings, accuracy, tradeoff } = audit;
  const tested = `of ${counted(tradeoff.people_tested, "held-out photo")}`;
  const letIn = `${tradeoff.measured ? "" : "an estimated "}${percent(tradeoff.false_accept)}`;
  const untested = "needs two photos of someone";
  const settle = (fixed) => {
    drawnAt = gallery.summary.modified;
    draw({ ...audit, findings: findings.filter((finding) => !overlap(finding, fixed)) });
    status.say("Fixed. Run the audit again for new figures.");
    status.catchFocus();
  };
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
      tile("To look at", number(findings.length), "doubtful photos and names"),
    ),
    findings.length
      ? el(
          "div.card",
          growingList("ul.rows.findings", findings, (finding) => row(finding, settle)),
        )
      : el("div.card.empty", icon("tick"), el("h2", "Nothing looks wrong")),
  );
}

const tile = (title, figure, note) =>
  el("div.card", el("small", title), el("strong", figure), el("small", note));

/** Whether a fix has taken away a photo or a name that a finding speaks of. */
const overlap = (finding, fixed) =>
  finding.photo_ids.includes(fixed.photo_ids[0]) ||
  (fixed.fix === "merge" && finding.names.includes(fixed.names[0]));

function row(finding, settle) {
  const own = new Status();
  // Made anew for each use, since an element can stand in one place only.
  const action = () => FIXES[finding.fix].action(finding.names);
  async function fix() {
    const { consequence } = FIXES[finding.fix];
    const face = storedFace(finding.photo_ids[0]);
    if (!(await confirmed([...action(), "?"], consequence, action(), face))) return;
    await own.run("Fixing", async () => {
      await change("POST", "audit/fix", { json: finding });
      settle(finding);
    });
  }
  return el(
    "li",
    el(
      "div.faces",
      finding.photo_ids.map((id) => storedFace(id, `Photo ${id}`)),
    ),
    el("div.grow", el("strong", KINDS[finding.kind]), el("p.muted", finding.message), own.node),
    button("plain", el("span.caption", action()), fix),
  );
}
