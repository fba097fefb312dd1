for (const button of document.querySelectorAll("button[data-action]")) {
  // An ordinary browser has no bridge.
  button.hidden = window.NotesBridge === undefined;
  button.addEventListener("click", () => {
    const text = document.getElementById("body").textContent;
    window.NotesBridge.postMessage(JSON.stringify({ action: button.dataset.action, text }));
  });
}
