for (const item of document.querySelectorAll("li[data-id]")) {
  const url = `/api/todos/${item.dataset.id}`;
  const box = item.querySelector("input");
  box.addEventListener("change", async () => {
    const response = await fetch(`${url}/toggle`, { method: "POST" });
    box.checked = response.ok ? (await response.json()).done : !box.checked;
  });
  item.querySelector("button").addEventListener("click", async () => {
    const response = await fetch(url, { method: "DELETE" });
    if (response.ok) item.remove();
  });
}
