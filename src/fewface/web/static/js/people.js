// How the page speaks of people, and finds them again after a change.

import { get } from "./api.js";

const IDS_A_REQUEST = 300;

/** From anything with a `name` and a `person_id`. The server knows them by `reference`. */
export const personOf = ({ name, person_id: id }) => ({
  reference: id ?? name,
  label: id && id !== name ? `${name} (${id})` : name,
  existing: true,
});

export const labelOf = (named) => personOf(named).label;

/** Whose some stored photos are now, by id. Those that were erased are left out. */
export async function ownersOf(photoIds) {
  const [ids, owners] = [[...new Set(photoIds)], new Map()];
  while (ids.length) {
    for (const photo of await get("photos", { id: ids.splice(0, IDS_A_REQUEST) })) {
      owners.set(photo.id, photo.name === null ? null : personOf(photo));
    }
  }
  return owners;
}

/** Who holds most of someone's photos: that person, even if renamed or merged. Else undefined. */
export function holderOf(photoIds, owners) {
  const held = photoIds.map((id) => owners.get(id)).filter(Boolean);
  const shares = [...Map.groupBy(held, ({ reference }) => reference).values()];
  return shares.sort((a, b) => b.length - a.length)[0]?.[0];
}
