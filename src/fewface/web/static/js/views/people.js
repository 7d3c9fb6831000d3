// People: search and browse, a page at a time.

import { get } from "../api.js";
import { el, named } from "../dom.js";
import { button, emptyCard, heading } from "../feedback.js";
import { PagedList } from "../lists.js";
import { storedFace } from "../pictures.js";
import { counted } from "../words.js";
import { openPerson } from "./person.js";

const PAGE = 48;

const search = el("input", {
  type: "search",
  placeholder: "Search by name or ID",
  "aria-label": "Search by name or ID",
  autocomplete: "off",
  oninput: refresh,
});
const people = new PagedList("ul.people", {
  size: PAGE,
  query: () => ({ search: search.value }),
  async load(page) {
    const { total, people } = await get("people", page);
    return { total, items: people };
  },
  key: (person) => person.photo_ids[0],
  draw: card,
  empty: () => emptyCard("people", "Nobody has that name"),
});

export const node = el(
  "section.stack",
  el(
    "div.spread.wrap",
    heading("People", "Choose someone to see their photos, or to change them."),
    search,
  ),
  people.node,
);

export function refresh() {
  return people.refresh();
}

function card(person) {
  const content = [
    storedFace(person.photo_ids[0]),
    el("strong", named(person.name)),
    el(
      "small",
      person.person_id && [named(person.person_id), " · "],
      counted(person.photos, "photo"),
    ),
  ];
  return el(
    "li",
    button("tile.person", content, () => openPerson(person)),
  );
}
