import { useState } from "react";

export function TaskForm({ onAdd }: { onAdd(title: string): void }) {
  const [title, setTitle] = useState("");
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        onAdd(title.trim());
        setTitle("");
      }}
    >
      <input aria-label="Title" value={title} onChange={(event) => setTitle(event.target.value)} />
      <button disabled={title.trim() === ""}>Add</button>
    </form>
  );
}
