// The identify page: sends photos a few at a time, and shows each answer as it comes.

import { onPhotos } from "./intake.js";
import { markup, post, postJson, save } from "./server.js";

// Browsers open six connections to a server; two stay free for health and downloads.
const AT_ONCE = 4;
const MOST_PHOTOS = 2000;

const byId = (id) => document.getElementById(id);
/** In the page's order: { file, name, card, record, label, failed }. */
let photos = [];
let waiting = [];
let sending = 0;
let unsaved = false;

const answered = () => photos.filter((photo) => photo.record);
const corrected = () => photos.filter((photo) => photo.label);
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

function complain(message) {
  byId("problem").hidden = !message;
  byId("problem").textContent = message;
}

/** A listener that shows its failure on the page. */
const showingProblems = (action) => () => {
  complain("");
  action().catch((problem) => {
    complain(problem.message);
    byId("problem").scrollIntoView({ block: "nearest" });
  });
};

function tally() {
  const records = answered().map((photo) => photo.record);
  const unsent = photos.filter((photo) => photo.failed).length;
  const done = records.length + unsent;
  if (done < photos.length) return `${done} of ${counted(photos.length, "photo")} done…`;
  const kinds = records.flatMap((record) => record.subjects.map((subject) => subject.kind));
  const dogs = kinds.filter((kind) => kind === "dog").length;
  const people = kinds.length - dogs;
  const unread = unsent + records.filter((record) => record.error !== null).length;
  const parts = [counted(done, "photo"), counted(dogs, "dog")];
  if (people) parts.push(people === 1 ? "1 person" : `${people} people`);
  if (unread) parts.push(`${unread} not read`);
  return parts.join(" · ");
}

function update() {
  document.body.classList.toggle("has-cards", photos.length > 0);
  byId("tally").textContent = photos.length ? tally() : "";
  byId("clear").hidden = !photos.length;
  byId("save-results").hidden = !answered().length;
  byId("save-corrections").hidden = byId("save-bundle").hidden = !corrected().length;
}

function place(photo, card) {
  photo.card?.replaceWith(card);
  photo.card = card;
}

function enqueue(photo) {
  const card = byId("waiting").content.firstElementChild.cloneNode(true);
  card.querySelector("h2").textContent = photo.name;
  place(photo, card);
  photo.failed = false;
  waiting.push(photo);
}

function receive(batch) {
  if (!batch.length) return complain("There was no photo in that. Save it as a file, and add the file.");
  if (photos.length + batch.length > MOST_PHOTOS) {
    return complain(`The page holds ${MOST_PHOTOS} photos at most. For more, run “snoot identify FOLDER”.`);
  }
  complain("");
  // Every pasted picture is called image.png, and a CSV must tell them apart.
  const taken = new Set(photos.map((photo) => photo.name));
  for (const photo of batch) {
    const original = photo.name;
    for (let copy = 2; taken.has(photo.name); copy++) {
      photo.name = original.replace(/(\.[^./]*)?$/, ` (${copy})$&`);
    }
    taken.add(photo.name);
    enqueue(photo);
  }
  photos = [...batch, ...photos];
  byId("cards").prepend(...batch.map((photo) => photo.card));
  sendWaiting();
}

function sendWaiting() {
  while (sending < AT_ONCE && waiting.length) {
    sending++;
    send(waiting.shift()).finally(() => {
      sending--;
      sendWaiting();
    });
  }
  update();
}

async function send(photo) {
  try {
    const response = await post("/card", [["photo", photo.file], ["name", photo.name]]);
    place(photo, (await markup(response)).querySelector("article"));
    photo.record = JSON.parse(photo.card.dataset.record);
    if (photo.record.error === null) connectButtons(photo);
  } catch (problem) {
    photo.failed = true;
    photo.card.classList.replace("waiting", "failed");
    photo.card.querySelector("p").textContent = problem.message;
    const retry = photo.card.querySelector("button");
    retry.hidden = false;
    retry.addEventListener("click", () => {
      enqueue(photo);
      sendWaiting();
    });
  }
}

function connectButtons(photo) {
  const form = photo.card.querySelector(".correction");
  const opener = photo.card.querySelector("[data-does=correct]");
  const open = (on) => {
    form.hidden = !on;
    opener.setAttribute("aria-expanded", on);
    (on ? form.elements.label : opener).focus();
  };
  opener.addEventListener("click", () => open(form.hidden));
  form.addEventListener("keydown", (event) => event.key === "Escape" && open(false));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    photo.label = form.elements.label.value.trim();
    photo.card.querySelector(".corrected").textContent = photo.label && `Corrected to ${photo.label}`;
    unsaved = true;
    open(false);
    update();
  });

  const savePicture = async () => {
    const fields = { photo: photo.file, label: photo.label ?? "" };
    const name = `${photo.file.name.replace(/\.[^.]*$/, "")}-snoot.jpg`;
    save(await post("/download/annotated.jpg", Object.entries(fields)), name);
  };
  photo.card.querySelector("[data-does=picture]").addEventListener("click", showingProblems(savePicture));
}

const toolbar = {
  async "save-results"() {
    const records = answered().map((photo) => photo.record);
    save(await postJson("/download/results.csv", records), "snoot-results.csv");
  },
  async "save-corrections"() {
    const rows = corrected().map(({ name, label }) => ({ file: name, label }));
    save(await postJson("/download/corrections.csv", rows), "corrections.csv");
    unsaved = false;
  },
  async "save-bundle"() {
    const fields = corrected().flatMap(({ file, label }) => [["photo", file], ["label", label]]);
    save(await post("/download/corrections.zip", fields), "corrections.zip");
    unsaved = false;
  },
  async clear() {
    if (unsaved && corrected().length && !confirm("Clear the page, and lose your corrections?")) return;
    photos = [];
    waiting = [];
    byId("cards").replaceChildren();
    update();
    document.querySelector("[data-opens=choose]").focus();
  },
};
for (const [id, action] of Object.entries(toolbar)) {
  byId(id).addEventListener("click", showingProblems(action));
}

addEventListener("beforeunload", (event) => {
  if (unsaved && corrected().length) event.preventDefault();
});
onPhotos(receive, complain, MOST_PHOTOS);
