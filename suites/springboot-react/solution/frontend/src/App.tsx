import { useEffect, useState } from "react";
import { createTask, listTasks, moveTask, type Task } from "./api";
import { Board } from "./components/Board";
import { TaskForm } from "./components/TaskForm";

export function App() {
  const [tasks, setTasks] = useState<Task[]>([]);
  const [problem, setProblem] = useState("");

  async function refreshAfter(change?: Promise<Task>) {
    try {
      await change;
      setTasks(await listTasks());
      setProblem("");
    } catch (error) {
      setProblem(String(error));
    }
  }

  useEffect(() => void refreshAfter(), []);

  return (
    <main>
      {problem && <p role="alert">{problem}</p>}
      <TaskForm onAdd={(title) => refreshAfter(createTask(title))} />
      <Board tasks={tasks} onMove={(id, status) => refreshAfter(moveTask(id, status))} />
    </main>
  );
}
