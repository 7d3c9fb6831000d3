// Calls to the server, and the gallery's summary that every screen shares.

// A remedy is a button here, so these replace the messages that name the API's options.
const PLAIN_WORDS = {
  "no-face": "No face was found.",
  "several-faces": "It shows several faces.",
};

export class Problem extends Error {
  constructor(message, status, cause) {
    super(PLAIN_WORDS[cause] ?? message, { cause });
    this.status = status;
  }

  /** Whether the other photos of a batch may still succeed. */
  get isAboutOnePhoto() {
    return this.status === 413 || this.status === 422;
  }
}

export const gallery = Object.assign(new EventTarget(), {
  summary: null,
  async refresh() {
    const summary = await call("GET", "gallery");
    if (summary.photos < this.summary?.photos) this.dispatchEvent(new Event("removal"));
    this.summary = summary;
    this.dispatchEvent(new Event("change"));
  },
});

export const keepToken = (token) => sessionStorage.setItem("token", token);

/** JSON for a JSON answer, a Blob for a picture. Throws a Problem. */
export async function call(method, path, { query = {}, json, body } = {}) {
  const token = sessionStorage.getItem("token");
  const headers = {
    ...(token && { Authorization: `Bearer ${encodeURI(token)}` }),
    "Content-Type": json ? "application/json" : "application/octet-stream",
  };
  let response;
  try {
    response = await fetch(`api/${path}?${new URLSearchParams(query)}`, {
      method,
      headers,
      body: json ? JSON.stringify(json) : body,
      cache: "no-store",
    });
  } catch {
    throw new Problem("The server does not answer. Is “fewface serve” still running?", 0);
  }
  const isJson = response.headers.get("Content-Type") === "application/json";
  if (response.status === 204) return null;
  if (response.ok) return isJson ? response.json() : response.blob();
  const { detail, cause } = isJson ? await response.json() : {};
  throw new Problem(detail ?? "The server failed. Its terminal says why.", response.status, cause);
}

/** As `call`, for a request that changes the gallery. */
export async function change(method, path, options) {
  const answer = await call(method, path, options);
  await gallery.refresh();
  return answer;
}

export async function sendPhoto(path, file, query) {
  const limit = gallery.summary.max_photo_bytes;
  if (file.size > limit) throw new Problem(`It is past the limit of ${limit / 1e6} MB.`, 413);
  // fetch reports a file that has gone just as it does a server that has.
  await file
    .slice(0, 1)
    .arrayBuffer()
    .catch(() => {
      throw new Problem("It cannot be read. Was it moved or changed?", 422);
    });
  return call("POST", path, { query, body: file });
}

/** Store a photo's face by "enrol" or "strangers". A photo that is skipped throws a Problem. */
export async function storePhoto(path, file, query) {
  const outcome = await sendPhoto(path, file, query);
  if (outcome.status !== "skipped") return outcome;
  throw Object.assign(new Problem(outcome.reason, 422, outcome.cause), {
    photoId: outcome.photo_id,
  });
}
