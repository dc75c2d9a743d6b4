// Applies a search form as it is filled in, by taking the list from the page that it leads to.

import { ask, markup, post, sleep } from "./server.js";

const TYPING_PAUSE_SECONDS = 0.15;

const form = document.querySelector("[data-filters]");
const count = document.getElementById("count");
let latest = 0;

async function refresh(event) {
  event.preventDefault();
  const turn = ++latest;
  await sleep(TYPING_PAUSE_SECONDS);
  if (turn !== latest) return;
  const filled = [...new FormData(form)].filter(([, value]) => value.name ?? value);
  const typed = filled.filter(([, value]) => !(value instanceof File));
  const address = `${location.pathname}?${new URLSearchParams(typed)}`;
  try {
    const withPhoto = filled.length > typed.length;
    const page = await markup(await (withPhoto ? post(location.pathname, filled) : ask(address)));
    if (turn !== latest) return;
    document.getElementById("found").replaceWith(page.getElementById("found"));
    count.textContent = page.getElementById("count").textContent;
    history.replaceState(null, "", address);
  } catch (problem) {
    if (turn !== latest) return;
    document.getElementById("found").replaceChildren();
    count.textContent = problem.message;
  }
}

form?.addEventListener("input", refresh);
form?.addEventListener("submit", refresh);
