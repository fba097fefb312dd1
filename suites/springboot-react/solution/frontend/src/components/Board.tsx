import { STATUSES, type Status, type Task } from "../api";

export function Board({ tasks, onMove }: { tasks: Task[]; onMove(id: number, status: Status): void }) {
  return STATUSES.map((column) => (
    <section key={column} aria-label={column}>
      <h2>{column}</h2>
      {tasks
        .filter((task) => task.status === column)
        .map((task) => (
          <label key={task.id}>
            {task.title}
            <select value={task.status} onChange={(event) => onMove(task.id, event.target.value as Status)}>
              {STATUSES.map((status) => (
                <option key={status}>{status}</option>
              ))}
            </select>
          </label>
        ))}
    </section>
  ));
}
