// Three touches to the search page that HTML cannot give. The page works without them.

// After Back, the browser may restore the form as it was left, holding the next search.
addEventListener("pageshow", (event) => {
  if (event.persisted) document.getElementById("search").reset();
});

// All tabs share the demo switch. A page that has just loaded tells the others its position.
const otherTabs = new BroadcastChannel("demo-switch");
otherTabs.postMessage(document.querySelector("#switch [aria-pressed=true]").id);
otherTabs.addEventListener("message", ({ data: pressedId }) => {
  for (const button of document.querySelectorAll("#switch button")) {
    button.ariaPressed = String(button.id === pressedId);
  }
});

// On a phone, the results of an agent's search are below the screen.
document.addEventListener("webmcp:result", ({ detail: { name, result } }) => {
  if (name === "search_flights" && !result.stale && result.status !== "invalid_input") {
    document.getElementById("summary").scrollIntoView({ block: "nearest" });
  }
});
