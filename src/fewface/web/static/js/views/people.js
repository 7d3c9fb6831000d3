// People: search and browse, a page at a time.

import { call } from "../api.js";
import { el, fill, named } from "../dom.js";
import { Status, button, heading } from "../feedback.js";
import { storedFace } from "../pictures.js";
import { counted, number } from "../words.js";
import { editPerson } from "./person.js";

const PAGE = 48;
const TYPING_PAUSE_MS = 150;

let offset = 0;
let latest = 0;
let drawn = "";
let typing;

const search = el("input", {
  type: "search",
  placeholder: "Search by name",
  "aria-label": "Search by name",
  autocomplete: "off",
  oninput() {
    clearTimeout(typing);
    offset = 0;
    typing = setTimeout(refresh, TYPING_PAUSE_MS);
  },
});
const status = new Status();
const grid = el("ul.people");
const range = el("span.muted", { "aria-live": "polite" });
const previous = button("plain", "Previous", () => turn(-PAGE), { hidden: true });
const next = button("plain", "Next", () => turn(PAGE), { hidden: true });

export const node = el(
  "section.stack",
  el(
    "div.spread.wrap",
    heading("People", "Choose someone to rename them or remove photos."),
    search,
  ),
  status.node,
  grid,
  el("div.pager", previous, range, next),
);

async function turn(step) {
  offset = Math.max(0, offset + step);
  await refresh();
  scrollTo(0, 0);
  grid.querySelector("button")?.focus({ preventScroll: true });
}

export async function refresh() {
  const request = ++latest;
  try {
    const page = await call("GET", "people", {
      query: { search: search.value, offset, limit: PAGE },
    });
    if (request !== latest) return;
    if (!page.people.length && offset) return await turn(-PAGE);
    if (drawn === null) status.clear();
    draw(page);
  } catch (error) {
    drawn = null;
    status.fail(error);
  }
}

function draw({ total, people }) {
  range.textContent = total
    ? `${number(offset + 1)}–${number(offset + people.length)} of ${number(total)}`
    : "Nobody has that name.";
  previous.hidden = next.hidden = total <= PAGE;
  previous.disabled = !offset;
  next.disabled = offset + PAGE >= total;
  // Drawing the same page again would lose the keyboard's place.
  if (drawn === JSON.stringify(people)) return;
  drawn = JSON.stringify(people);
  fill(grid, people.map(card));
}

function card(person) {
  const content = [
    storedFace(person.photo_ids[0]),
    el("strong.caption", named(person.name)),
    el("small", counted(person.photos, "photo")),
  ];
  const edit = async () => {
    status.clear();
    const news = await editPerson(person);
    await refresh();
    if (news) status.say(el("span", news));
    status.catchFocus();
  };
  return el("li", button("person", content, edit, { title: person.name }));
}
