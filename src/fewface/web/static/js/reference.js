// The API's reference page, drawn from its OpenAPI schema.

import { el } from "./dom.js";

const schema = await (await fetch("openapi.json")).json();
const base = new URL(".", location).href.slice(0, -1);

/** Text in which `backticks` mark code. */
const prose = (text = "") =>
  text.split("`").map((part, index) => (index % 2 ? el("code", part) : part));
const joined = (parts, between) =>
  parts.flatMap((part, index) => (index ? [between, ...part] : part));

function typeOf(shape) {
  const name = shape.$ref?.split("/").at(-1);
  if (name) return [el("a", { href: `#${name}` }, name)];
  if (shape.anyOf) return joined(shape.anyOf.map(typeOf), " or ");
  if (shape.enum)
    return joined(
      shape.enum.map((value) => [JSON.stringify(value)]),
      " | ",
    );
  return shape.type === "array" ? ["list of ", ...typeOf(shape.items)] : [shape.type];
}

function fields(rows) {
  const row = ({ name, schema: shape, required, description = shape.description }) =>
    el(
      "div.field",
      el("dt", el("code", name), required && el("small", " required")),
      el("dd.type", typeOf(shape), "default" in shape && ` = ${JSON.stringify(shape.default)}`),
      el("dd", prose(description)),
    );
  return rows.length > 0 && el("dl", rows.map(row));
}

function bodyOf({ content } = {}) {
  if (!content) return ["nothing"];
  if (content["application/json"]) return typeOf(content["application/json"].schema);
  return [content["image/jpeg"] ? "a JPEG" : "a photo, as the body or as a form's one file"];
}

function example(method, path, { parameters = [], requestBody }) {
  const needed = parameters.filter((parameter) => parameter.required && parameter.in === "query");
  const query = needed.map(({ name }) => ` --url-query ${name}=${name.toUpperCase()}`).join("");
  let body = "";
  if (requestBody)
    body = requestBody.content["application/json"]
      ? " --json @body.json"
      : " --data-binary @photo.jpg";
  return `curl -X ${method} ${base}${path.replace(/{\w+}/, "1")}${query}${body}`;
}

function operation({ method, path, details }) {
  const [status, response] = Object.entries(details.responses)[0];
  return el(
    "article.card",
    el("h3", el(`span.method.${method.toLowerCase()}`, method), el("code", path)),
    el("p", prose(details.description)),
    fields(details.parameters ?? []),
    el(
      "p.muted",
      details.requestBody && ["Takes ", ...bodyOf(details.requestBody), ". "],
      `Answers ${status} with `,
      bodyOf(response),
      ".",
    ),
    el("pre", example(method, path, details)),
  );
}

function model([name, { description, properties }]) {
  return el(
    "article.card",
    { id: name },
    el("h3", name),
    description && el("p", prose(description)),
    fields(Object.entries(properties).map(([field, shape]) => ({ name: field, schema: shape }))),
  );
}

const operations = Object.entries(schema.paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, details]) => ({
    method: method.toUpperCase(),
    path,
    details,
  })),
);
const sections = Map.groupBy(operations, ({ details }) => details.tags[0]);
document
  .querySelector("main")
  .append(
    el(
      "p",
      prose(schema.info.description),
      " Every failure answers with a ",
      typeOf({ $ref: "Problem" }),
      ".",
    ),
    ...[...sections].flatMap(([title, own]) => [el("h2", title), ...own.map(operation)]),
    el("h2", "Types"),
    ...Object.entries(schema.components.schemas).map(model),
  );
