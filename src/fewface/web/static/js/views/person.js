// One person's dialog: their photos, their name, and removal.

import { change } from "../api.js";
import { confirmed, openDialog } from "../dialogs.js";
import { el, fill, icon, named } from "../dom.js";
import { Status, button } from "../feedback.js";
import { nameField } from "../naming.js";
import { storedFace } from "../pictures.js";
import { counted } from "../words.js";

/** Resolves, on closing, to a sentence on what became of the person, if anything did. */
export function editPerson({ name, photo_ids: photoIds }) {
  const status = new Status();
  const query = { name };
  const field = nameField({ value: name, "aria-label": "Name", required: true });
  const faces = el("ul.faces.removable");
  const drawFaces = () => fill(faces, photoIds.map(face));

  function face(id, index) {
    const label = { "aria-label": `Remove photo ${index + 1}` };
    return el(
      "li",
      storedFace(id, `Photo ${index + 1}`),
      button("plain.square", icon("bin"), () => removePhoto(id), label),
    );
  }

  async function removePhoto(id) {
    if (photoIds.length === 1) return removePerson();
    if (
      !(await confirmed(
        "Remove this photo?",
        "It is erased from the gallery for good.",
        "Remove photo",
        storedFace(id),
      ))
    )
      return;
    await status.run("Removing", async () => {
      await change("DELETE", `photos/${id}`);
      photoIds = photoIds.filter((other) => other !== id);
      drawFaces();
      status.say("The photo is removed.");
      status.catchFocus();
    });
  }

  async function removePerson() {
    const consequence = `Their name, their ${counted(photoIds.length, "photo")} and all that was derived from them are erased for good.`;
    if (
      !(await confirmed(
        ["Remove ", named(name), "?"],
        consequence,
        "Remove for good",
        storedFace(photoIds[0]),
      ))
    )
      return;
    await status.run("Removing", async () => {
      await change("DELETE", "person", { query });
      close([named(name), " is removed."]);
    });
  }

  async function rename(merge) {
    try {
      const person = await change("PATCH", "person", { query, json: { name: field.value, merge } });
      close([named(name), " is now ", named(person.name), "."]);
    } catch (error) {
      if (error.cause !== "name-taken") throw error;
      const consequence = [
        named(field.value),
        " is already enrolled. If the two are one person, their photos can be joined.",
      ];
      if (await confirmed("Merge two people?", consequence, "Merge")) await rename(true);
    }
  }

  const onsubmit = (event) => {
    event.preventDefault();
    status.run("Renaming", () => rename(false));
  };
  drawFaces();
  const { close, closed } = openDialog(
    "medium",
    named(name),
    faces,
    el("form.inline", { onsubmit }, field, el("button.plain", "Rename")),
    status.node,
    el("div.actions.end", button("plain.warning", [icon("bin"), "Remove person"], removePerson)),
  );
  return closed;
}
