// Answers on scanned faces. They are sent in the order given, however fast they come.

import { call } from "./api.js";
import { el, named } from "./dom.js";
import { button } from "./feedback.js";
import { askName } from "./naming.js";
import { scannedFace } from "./pictures.js";
import { store } from "./store.js";
import { counted } from "./words.js";

const FACES_SHOWN = 4;
let queue = Promise.resolve();

/** Resolves to a sentence on what was done, once the store knows of it. */
async function decide(path, json, words) {
  const sent = queue.then(() => call("POST", path, { json }));
  queue = sent.catch(() => {});
  const { faces } = await sent.finally(() => store.refresh());
  return words(counted(faces, "face"));
}

// The person is always named, so that what is stored is what the screen asked.
export const confirm = (faces, { reference: name, label, existing }) =>
  decide("confirm", { faces, name, existing }, (some) => [
    `Confirmed ${some} as `,
    named(label),
    ".",
  ]);

const reject = (faces, { reference: name, label }) =>
  decide("reject", { faces, name }, (some) => [`Marked ${some} as not `, named(label), "."]);

export const ignore = (faces) => decide("ignore", { faces }, (some) => `Ignored ${some}.`);

const clear = (faces) =>
  decide("undo", { faces }, (some) => `Cleared the answers on ${some}.`);

export const undo = () => decide("undo", {}, (some) => `Took back the answer on ${some}.`);

const askWho = (faceIds) =>
  askName(
    faceIds.length > 1 ? `Who is in these ${faceIds.length} faces?` : "Who is this?",
    "Confirm",
    {
      pictures: faceIds.slice(0, FACES_SHOWN).map((id) => scannedFace(id)),
    },
  );

/**
 * The answers open to faces in `state` that are taken for `person`, if for anyone: rows of a key, a
 * style, a label and `act(ids)`. That hands the ids and the promise of a sentence to `onSent`.
 */
export function answersFor({ person, state }, onSent) {
  const saying = (decide, who) => (ids) => onSent(ids, decide(ids, who));
  const name = async (ids) => {
    const who = await askWho(ids);
    return who && saying(confirm, who)(ids);
  };
  return [
    person && state !== "confirmed" && ["y", "primary", "Yes", saying(confirm, person)],
    person && ["n", "plain", "No", saying(reject, person)],
    ["s", person ? "plain" : "primary", person ? "Someone else" : "Name", name],
    state === "ignored"
      ? ["r", "plain", "Restore", saying(clear)]
      : ["i", "plain", "Ignore", saying(ignore)],
  ].filter(Boolean);
}

export const keyButton = (style, label, key, onclick) =>
  button(style, [label, el("kbd", { "aria-hidden": "true" }, key.toUpperCase())], onclick, {
    "aria-keyshortcuts": key,
  });

/** The key of a shortcut, in lower case; null if the event belongs to a field or the browser. */
export function shortcutOf(event) {
  const { key, ctrlKey, metaKey, altKey, target } = event;
  if (!key || altKey || target.matches("input, textarea, select")) return null;
  if (ctrlKey || metaKey) return key === "z" || key === "a" ? key : null;
  return key.toLowerCase();
}
