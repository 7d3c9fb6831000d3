// One face's answer: its candidates side by side, the regions behind them, and corrections.

import { change } from "../api.js";
import { el, named } from "../dom.js";
import { Status, button } from "../feedback.js";
import { enrolFace, nameField } from "../naming.js";
import { inlineFace, storedFace } from "../pictures.js";
import { score } from "../words.js";

const DONE = {
  added: "Enrolled as ",
  already: "Already enrolled as ",
  moved: "Moved to ",
  undone: "No longer enrolled as ",
};

/** `onChange` hears of an enrolment; the verdict drawn after it is given that as `news`. */
export function verdict(face, { file, options }, news, onChange) {
  const status = new Status();
  const enrolAs = (name) =>
    status.run("Enrolling", async () => {
      const outcome = await enrolFace(file, name, options);
      if (outcome) await onChange(outcome);
    });
  const undo = () =>
    status.run("Undoing", async () => {
      await change("DELETE", `photos/${news.photo_id}`);
      await onChange({ ...news, status: "undone" });
    });
  if (news) {
    status.say(
      el("span", DONE[news.status], named(news.name), "."),
      news.status === "added" && button("plain", "Undo", undo),
    );
  }
  const leading = face.candidates.filter((candidate) => candidate.regions);
  const others = face.candidates.filter((candidate) => !candidate.regions);
  const node = el(
    "section.card.stack.verdict",
    answer(face),
    status.node,
    el(
      "div.candidates",
      leading.map((candidate, rank) => evidence(face, candidate, rank, enrolAs)),
    ),
    el(
      "p.muted.fine",
      "Yellow marks the regions that spoke for each. The tick is the threshold; scores are not probabilities.",
    ),
    el(
      "div.corrections",
      el("h3", "Or enrol this face as"),
      el(
        "div.others",
        others.map((candidate) => runnerUp(candidate, enrolAs)),
      ),
      someoneElse(enrolAs),
    ),
  );
  return { node, status };
}

function answer({ name, portrait, score: best, threshold }) {
  const isKnown = name !== null;
  let reason = `Score ${score(best)}, above the threshold of ${score(threshold)}.`;
  if (!isKnown && best > threshold)
    reason = "Another face in this photo is a closer match to the same person.";
  else if (!isKnown)
    reason = `The best score, ${score(best)}, does not pass the threshold of ${score(threshold)}.`;
  return el(
    "header.answer",
    inlineFace(portrait, "The face"),
    el(
      "div.grow",
      el(isKnown ? "h2.known" : "h2.unknown", named(name ?? "Unknown")),
      el("p.muted", reason),
    ),
  );
}

function evidence(face, candidate, rank, enrolAs) {
  const { name } = candidate;
  const isAnswer = name === face.name;
  const full = 1.15 * Math.max(face.score, face.threshold, Number.EPSILON);
  const share = (value) => Math.max(0, value / full);
  return el(
    isAnswer ? "div.candidate.chosen" : "div.candidate",
    el("small", rank ? "Runner-up" : "Closest"),
    el(
      "div.pair",
      storedFace(candidate.photo_id, `Enrolled photo of ${name}`),
      inlineFace(candidate.regions, `Regions like ${name}`),
    ),
    el(
      "div.spread",
      el("strong.caption", { title: name }, named(name)),
      el("span.figure", score(candidate.score)),
    ),
    el("div.meter.ticked", { "--value": share(candidate.score), "--tick": share(face.threshold) }),
    button("plain", isAnswer ? "Add this photo" : "This is them", () => enrolAs(name), {
      "aria-description": `Enrol this face as ${name}`,
    }),
  );
}

function runnerUp({ name, score: own, photo_id: photoId }, enrolAs) {
  const text = el("span.grow", el("span.caption", named(name)), el("small", score(own)));
  return button("tab", [storedFace(photoId), text], () => enrolAs(name), {
    title: `Enrol this face as ${name}`,
    "aria-label": `Enrol this face as ${name}`,
  });
}

function someoneElse(enrolAs) {
  const field = nameField({
    placeholder: "Someone else",
    "aria-label": "Name of someone else",
    required: true,
  });
  const onsubmit = (event) => {
    event.preventDefault();
    enrolAs(field.value);
  };
  return el("form.inline", { onsubmit }, field, el("button.primary", "Enrol"));
}
