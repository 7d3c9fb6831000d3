// Review: go through one person's faces, a group or the unknown ones, and answer many at a time.

import { get } from "../api.js";
import * as decisions from "../decisions.js";
import { el, fill, icon, named } from "../dom.js";
import { Status, button, catchFocus, emptyCard } from "../feedback.js";
import { Loader } from "../loader.js";
import { personOf } from "../people.js";
import { storedFace } from "../pictures.js";
import { store } from "../store.js";
import { number } from "../words.js";
import { FaceGrid } from "./face-grid.js";
import { groupAnswers, groupList } from "./groups.js";
import { Queues, queueOf } from "./queues.js";

const PORTRAITS = 3;
const TABS = { suggested: "Suggested", named: "Recognised", confirmed: "Confirmed" };
const TITLES = {
  unknown: ["Unknown faces", "They match nobody. Name those you know, and ignore passers-by."],
  ignored: ["Ignored faces", "They are left out of all naming and reports."],
};
const KEYS =
  "Click faces to choose them, or a run with Shift. Or move with the arrows: Space chooses, " +
  "O shows the photo, and a key answers for the chosen faces or else the outlined one.";
const ARROWS = { arrowleft: [-1, 0], arrowright: [1, 0], arrowup: [0, -1], arrowdown: [0, 1] };

/** {person, state}, {state}, {group}, or {} for the list of groups. Null until one is picked. */
let queue = null;
let overview = null;
let drawnHead = "";
let drawnAnswers = "";
let answers = [];
const lastAnswered = [];
const portraits = new Map();

const status = new Status();
const head = el("div.queue-head");
const body = el("div");
const help = el("p.muted.fine.keys", KEYS);
const queues = new Queues(turnTo);
const groups = groupList({ onOpen: (group) => turnTo({ group }), report });
const grid = new FaceGrid({
  query: () => ({ person: queue.person?.reference, state: queue.state, group: queue.group?.id }),
  empty: finished,
  onChoice: drawChoice,
});
const chooseAll = decisions.keyButton("plain", el("span"), "a", () => grid.chooseAll());
const chosenCount = el("span.muted", { "aria-live": "polite" });
const undoButton = decisions.keyButton("plain.undo", "Undo", "z", undo);
const answerButtons = el("div.actions.answers");
const loader = new Loader({ key: () => [store.stamp, queue], load, draw });

export const node = el(
  "section.review",
  el("h1.unseen", { tabindex: -1 }, "Review"),
  queues.node,
  el(
    "div.stack.queue",
    loader.status.node,
    head,
    body,
    help,
    el("div.answer-bar", status.node, chooseAll, answerButtons, chosenCount, undoButton),
  ),
);

export function open(wanted) {
  queue = wanted;
  loader.forget();
  drawnHead = "";
  lastAnswered.length = 0;
  fill(head);
  status.clear();
  grid.clear();
}

export async function refresh() {
  await loader.refresh();
  if (overview && queue) await (isGroupList() ? groups : grid.pages).refresh();
}

const isGroupList = () => !queue.state && !queue.group;
const tallyOf = ({ people }, person) =>
  people.find((own) => personOf(own).reference === person?.reference);
const nextPerson = ({ people }) =>
  people.find((own) => own.suggested && own !== tallyOf({ people }, queue?.person));

async function turnTo(wanted) {
  open(wanted);
  await refresh();
  scrollTo(0, 0);
  if (!isGroupList()) grid.focus();
  catchFocus(head.querySelector("h2"));
}

async function load() {
  const [asked, counts] = [queue, await store.overview()];
  let [shown, person] = [asked, null];
  if (shown?.person) person = (await get("name", { name: shown.person.reference })).person;
  if (shown?.group && !(await get("faces", { group: shown.group.id, limit: 1 }).catch(ifGone)))
    shown = {};
  if (!shown || (shown.person && !person)) {
    const first = counts.people.find(({ suggested }) => suggested);
    shown =
      first || (!counts.groups && counts.people.length) ? queueOf(first ?? counts.people[0]) : {};
    if (shown.person) person = await get("person", { name: shown.person.reference });
  }
  return { counts, shown, person };
}

function ifGone(problem) {
  if (problem.status !== 404) throw problem;
}

function draw({ counts, shown, person }) {
  if (shown !== queue) grid.clear();
  [overview, queue] = [counts, shown];
  if (person) queue.person = personOf(person);
  queues.set(counts, queue);
  undoButton.disabled = !counts.can_undo;
  const tally = tallyOf(counts, queue.person);
  const look = JSON.stringify([queue, tally, person?.photo_ids.slice(0, PORTRAITS)]);
  if (look !== drawnHead) drawHead(person, tally);
  drawnHead = look;
  const list = isGroupList() ? groups.node : grid.node;
  if (body.firstChild !== list) fill(body, list);
  if (JSON.stringify(queue) !== drawnAnswers) drawAnswers();
  drawChoice();
}

function drawAnswers() {
  drawnAnswers = JSON.stringify(queue);
  answers = isGroupList() ? [] : decisions.answersFor(queue, onSent);
  fill(
    answerButtons,
    answers.map(([key, style, label, act]) =>
      decisions.keyButton(style, label, key, () => act(grid.chosen)),
    ),
  );
}

function drawHead(person, tally) {
  const title = (text, lead) =>
    el("div.grow", el("h2", { tabindex: -1 }, text), el("p.muted", lead));
  if (queue.group) {
    const back = button("quiet", [icon("left"), "All groups"], () => turnTo({}));
    const lead = "Name them all at once. First ignore or name any face that does not belong.";
    return fill(
      head,
      title("One person?", lead),
      back,
      groupAnswers({ id: queue.group.id }, report),
    );
  }
  if (!person) {
    const lead =
      "Each seems to be one person. Give a new name, or one that is enrolled to join them.";
    return fill(head, title(...(TITLES[queue.state] ?? ["Groups to name", lead])));
  }
  const ids = person.photo_ids.slice(0, PORTRAITS);
  for (const id of portraits.keys()) if (!ids.includes(id)) portraits.delete(id);
  for (const id of ids) portraits.set(id, portraits.get(id) ?? storedFace(id));
  const tab = ([state, label]) =>
    button(
      "segment",
      [label, el("span.count", number(tally?.[state] ?? 0))],
      () => turnTo({ ...queue, state }),
      {
        "aria-pressed": String(state === queue.state),
      },
    );
  const name = named(queue.person.label);
  fill(
    head,
    el("div.faces", [...portraits.values()]),
    queue.state === "confirmed"
      ? title(name, "You said that these are them.")
      : title(["Is this ", name, "?"], "Each answer helps to name their other faces."),
    el("div.segments", Object.entries(TABS).map(tab)),
  );
}

function onSent(ids, saving) {
  lastAnswered.push(ids[0]);
  report(grid.answer(ids, saving));
}

function drawChoice() {
  const { chosen, shown } = grid;
  const isAll = chosen.length > 0 && chosen.length === shown.length;
  chosenCount.textContent = chosen.length ? `${chosen.length} chosen` : "";
  chooseAll.firstChild.textContent = isAll ? "Choose none" : "Choose all";
  chooseAll.hidden = !answers.length;
  help.hidden = !shown.length;
  chooseAll.disabled = !shown.length;
  for (const answer of answerButtons.children) answer.disabled = !chosen.length;
  if (queue && !shown.length && node.isConnected) catchFocus(body.querySelector(".empty button"));
}

async function report(saving) {
  try {
    const words = await saving;
    status.say(words);
  } catch (error) {
    status.fail(error);
  }
}

async function undo() {
  const id = lastAnswered.pop();
  await report(decisions.undo());
  await refresh();
  if (id) grid.focus(id);
}

function finished() {
  const next = nextPerson(overview);
  const actions = [
    next &&
      button("primary", el("span", "Next: ", named(personOf(next).label)), () =>
        turnTo(queueOf(next)),
      ),
    overview.groups > 0 && button(next ? "plain" : "primary", "Name the groups", () => turnTo({})),
    !next && el("a.button.plain", { href: "#export" }, "Take the results away"),
  ];
  return emptyCard("tick", "Nothing is left here", el("div.actions", actions));
}

addEventListener("keydown", (event) => {
  if (!node.isConnected || !queue || event.target.closest("dialog")) return;
  const key = decisions.shortcutOf(event);
  const act = answers.find(([own]) => own === key)?.[3];
  if (key === "z") event.repeat || undo();
  else if (isGroupList()) return;
  else if (ARROWS[key]) grid.move(...ARROWS[key], event.shiftKey);
  else if (key === "a") grid.chooseAll();
  else if (key === "escape") grid.chooseAll(false);
  else if (key === "o") grid.showPhoto();
  else if (!act) return;
  else if (!grid.target.length) grid.focus();
  else if (!event.repeat) act(grid.target);
  event.preventDefault();
});
