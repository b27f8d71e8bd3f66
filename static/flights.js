// Three touches to the search page that HTML cannot give. The page works without them.

// After Back, the browser may restore the form as it was left, holding the next search.
addEventListener("pageshow", (event) => {
  if (event.persisted) document.getElementById("search").reset();
});

// All tabs share the demo switch. A page that has just loaded tells the others its position.
const otherTabs = new BroadcastChannel("demo-switch");
otherTabs.postMessage(document.querySelector("#switch [aria-pressed=true]").id);

// The results belong to the switch's position, so they change with it. What was typed stays.
let refresh = new AbortController();
otherTabs.addEventListener("message", async ({ data: pressedId }) => {
  refresh.abort();
  if (document.getElementById(pressedId).ariaPressed === "true") return;
  refresh = new AbortController();
  const address = location.href;
  const html = await fetch(address, { signal: refresh.signal })
    .then((reply) => reply.text())
    .catch(() => "");
  const fresh = new DOMParser().parseFromString(html, "text/html");
  // After a failure, or an agent's newer search, the page already agrees with itself.
  if (!fresh.getElementById("switch") || address !== location.href) return;
  for (const id of ["switch", "summary", "results"]) {
    document.getElementById(id).replaceChildren(...fresh.getElementById(id).childNodes);
  }
});

// On a phone, the results of an agent's search are below the screen.
document.addEventListener("webmcp:result", ({ detail: { name, result } }) => {
  if (name === "search_flights" && !result.stale && result.status !== "invalid_input") {
    document.getElementById("summary").scrollIntoView({ block: "nearest" });
  }
});
