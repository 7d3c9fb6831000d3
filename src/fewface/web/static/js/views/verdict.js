// One face's answer: its candidates side by side, the regions behind them, and corrections.

import { confirmed } from "../dialogs.js";
import { el, named } from "../dom.js";
import { announceEnrolment, enrolFace } from "../enrolling.js";
import { Status, button } from "../feedback.js";
import { nameForm } from "../naming.js";
import { labelOf, personOf } from "../people.js";
import { inlineFace, storedFace } from "../pictures.js";
import { score } from "../words.js";

export const nameless = ({ fault }) => (fault ? `Too ${fault} to judge` : "Unknown");

/** `source` is the file and the options that give this face; false if it cannot be enrolled. */
export function verdict(face, source) {
  const status = new Status();
  async function enrolAs(person) {
    const outcome = await enrolFace(source.file, person, source.options);
    if (outcome) announceEnrolment(outcome, person);
  }
  async function offer(candidate) {
    const person = personOf(candidate);
    const title = ["Enrol this face as ", named(person.label), "?"];
    const pair = el(
      "div.faces",
      inlineFace(face.portrait, "The face"),
      storedFace(candidate.photo_id),
    );
    const consequence = "The face is kept as one of their photos.";
    if (await confirmed(title, consequence, "Enrol", pair, { isMild: true })) {
      await status.run("Enrolling", () => enrolAs(person));
    }
  }
  const leading = face.candidates.filter((candidate) => candidate.regions);
  const others = face.candidates.filter((candidate) => !candidate.regions);
  return el(
    "section.card.stack.verdict",
    answer(face),
    status.node,
    el(
      "div.candidates",
      leading.map((candidate, rank) => evidence(face, candidate, rank, source && offer)),
    ),
    el(
      "p.muted.fine",
      "Yellow marks the regions that spoke for each. The tick is the threshold; scores are not probabilities.",
    ),
    source &&
      el(
        "div.corrections",
        el("h3", "Or enrol this face as"),
        el(
          "div.others",
          others.map((candidate) => runnerUp(candidate, offer)),
        ),
        nameForm(
          "Enrol",
          { placeholder: "Someone else", "aria-label": "Name of someone else" },
          enrolAs,
        ),
      ),
  );
}

function reasonFor({ name, enrolled, score: best, threshold }) {
  if (enrolled && name !== null) return "This very face is one of their photos.";
  if (name !== null) return `Score ${score(best)}, above the threshold of ${score(threshold)}.`;
  if (best > threshold) return "Another face in this photo is a closer match to the same person.";
  return `The best score, ${score(best)}, does not pass the threshold of ${score(threshold)}.`;
}

function answer(face) {
  const title =
    face.name === null ? el("h2.unknown", nameless(face)) : el("h2.known", named(labelOf(face)));
  return el(
    "header.answer",
    inlineFace(face.portrait, "The face"),
    el("div.grow", title, el("p.muted", reasonFor(face))),
  );
}

function evidence(face, candidate, rank, offer) {
  const label = labelOf(candidate);
  const isAnswer = face.name !== null && !rank;
  const full = 1.15 * Math.max(face.score, face.threshold, Number.EPSILON);
  const share = (value) => Math.max(0, value / full);
  return el(
    isAnswer ? "div.candidate.chosen" : "div.candidate",
    el("small", rank ? "Runner-up" : "Closest"),
    el(
      "div.pair",
      storedFace(candidate.photo_id, `Enrolled photo of ${label}`),
      inlineFace(candidate.regions, `Regions like ${label}`),
    ),
    el("div.spread.grow", el("strong", named(label)), el("span.figure", score(candidate.score))),
    el("div.meter.ticked", { "--value": share(candidate.score), "--tick": share(face.threshold) }),
    offer &&
      button("plain", isAnswer ? "Add this photo" : "This is them", () => offer(candidate), {
        "aria-description": `Enrol this face as ${label}`,
        disabled: isAnswer && face.enrolled,
      }),
  );
}

function runnerUp(candidate, offer) {
  const text = el("span.grow", named(labelOf(candidate)), el("small", score(candidate.score)));
  return button("tab", [storedFace(candidate.photo_id), text], () => offer(candidate), {
    "aria-label": `Enrol this face as ${labelOf(candidate)}`,
  });
}
