export const STATUSES = ["TODO", "DOING", "DONE"] as const;
export type Status = (typeof STATUSES)[number];

export interface Task {
  id: number;
  title: string;
  status: Status;
}

async function call<T>(method: string, path: string, body?: object): Promise<T> {
  const headers = { "content-type": "application/json" };
  const response = await fetch(path, { method, headers, body: JSON.stringify(body) });
  if (!response.ok) throw new Error(`The server answered ${response.status}`);
  return response.json();
}

export const listTasks = () => call<Task[]>("GET", "/api/tasks");
export const createTask = (title: string) => call<Task>("POST", "/api/tasks", { title });
export const moveTask = (id: number, status: Status) => call<Task>("PUT", `/api/tasks/${id}/status`, { status });
