// Seeded comparisons of agents whose true skill is known.
import { decide } from "../src/compare/decide.ts";

const CHECKS = 20;

/** Each of a suite's checks holds by itself, so that all of them do at the given pass rate. */
export function sessionDrawer() {
  let state = 20_260_105;
  const random = () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
  return (passRate: number) => {
    const chance = passRate ** (1 / CHECKS);
    let held = 0;
    for (let check = 0; check < CHECKS; check++) held += Number(random() < chance);
    return { passed: held === CHECKS, held: held / CHECKS };
  };
}

/** The share of comparisons that give some answers. `suites` holds the true pass rates of both sides. */
export function simulate(suites: number[][], repeats: number, rounds: number, judge = decide) {
  const draw = sessionDrawer();
  const side = (rate) => Array.from({ length: repeats }, () => draw(rate));
  const contests = () =>
    suites.map(([base, next]) => ({ base: side(base), next: side(next), isFixed: false }));
  const answers = Array.from({ length: rounds }, () => judge(contests()).answer);
  return (...wanted: string[]) =>
    answers.filter((answer) => wanted.includes(answer)).length / rounds;
}
