// Threshold: the false-accept rate, what it costs, and strangers to measure it on.

import { call, change, gallery, storePhoto } from "../api.js";
import { confirmed } from "../dialogs.js";
import { el, fill } from "../dom.js";
import { Dropzone } from "../dropzone.js";
import { Batches, Status, button, growingList, heading } from "../feedback.js";
import { counted, number, percent } from "../words.js";

const status = new Status();
const choices = el("div.stack");
const batches = new Batches();
const skipped = el("div.stack");
const held = el("div.spread");
const dropzone = new Dropzone({
  title: "Drop photos of strangers",
  hint: "Every face is kept.",
  severalShots: true,
  onPhotos: addStrangers,
});
dropzone.compact = true;
let drawnAt = null;
let saving = Promise.resolve();

export const node = el(
  "section.stack",
  heading(
    "Threshold",
    "The fewer strangers are given a name, the more of your own people come back as unknown.",
  ),
  el("div.card.stack", choices, status.node),
  el(
    "div.card.stack",
    el("h2", "Strangers"),
    el(
      "p.muted",
      "Photos of people who are not enrolled turn an estimated rate into a measured one. Use photos like those you will identify.",
    ),
    dropzone.node,
    batches.node,
    skipped,
    held,
  ),
);

export function refresh() {
  const { strangers } = gallery.summary;
  if (drawnAt === gallery.summary.modified) return;
  fill(
    held,
    strangers > 0 && [
      el("span", `${counted(strangers, "face")} kept`),
      button("plain.warning", "Remove all", removeStrangers),
    ],
  );
  return status.run("Measuring", async () => {
    const { modified } = gallery.summary;
    draw(await call("GET", "tradeoffs"));
    drawnAt = modified;
  });
}

function draw(tradeoffs) {
  const [{ strangers_tested: strangers, people_tested: people }] = tradeoffs;
  const cost = people
    ? `Misses are counted on ${counted(people, "held-out photo")}.`
    : "Misses can be counted once someone has two photos.";
  fill(
    choices,
    el(
      "div.rates",
      { role: "radiogroup", "aria-label": "False-accept rate" },
      el(
        "div.rate.columns",
        el("span"),
        el("small", "Strangers given a name"),
        el("small", "Enrolled people missed"),
      ),
      tradeoffs.map(choice),
    ),
    el(
      "p.muted.fine",
      `${cost} A rate is an estimate where the ${counted(strangers, "photo")} tested as strangers are too few to measure it.`,
    ),
  );
}

function choice({ false_accept: rate, missed, measured: isMeasured }) {
  const checked = rate === gallery.summary.false_accept;
  // Arrow keys change the choice faster than it is saved, and the last must win.
  const onchange = () => (saving = saving.then(() => save(rate)));
  return el(
    "label.rate",
    el("input", { type: "radio", name: "rate", checked, onchange }),
    el(
      "span.odds",
      el("strong", `1 in ${number(Math.round(1 / rate))}`),
      el("small", isMeasured ? percent(rate) : `${percent(rate)}, estimate`),
    ),
    el(
      "span.cost",
      el("span.meter", { "--value": missed ?? 0 }),
      el("span.figure", percent(missed)),
    ),
  );
}

async function save(rate) {
  try {
    await change("PATCH", "gallery", { json: { false_accept: rate } });
    drawnAt = gallery.summary.modified;
    status.say(`Saved: ${percent(rate)} of strangers may be given a name.`);
  } catch (error) {
    status.fail(error);
  }
}

async function addStrangers(picks) {
  const { options } = dropzone;
  const reasons = [];
  const skip = ({ path }, problem) => reasons.push(`${path.join("/")}: ${problem.message}`);
  await batches.add("Adding", picks, ({ file }) => storePhoto("strangers", file, options), skip);
  fill(
    skipped,
    reasons.length > 0 && growingList("ul.rows.muted", reasons, (reason) => el("li", reason), 5),
  );
  refresh();
}

async function removeStrangers() {
  if (
    !(await confirmed(
      "Remove all strangers?",
      "Their faces are erased for good.",
      "Remove for good",
    ))
  )
    return;
  await batches.run("Removing", () => change("DELETE", "strangers"));
  batches.catchFocus();
  refresh();
}
