"""The default recipe in all six cells, and its Reacher policies in stock `Reacher-v5`."""

import argparse
import os
from concurrent.futures import ThreadPoolExecutor

import gymnasium
import numpy as np
from harness import blank_share, iqm, train

from atpil_ros import load_policy
from atpil_ros.tasks import make_task


def stock_return(policy, episodes=500):
    env = gymnasium.make("Reacher-v5", max_episode_steps=54)
    total = 0.0
    for episode in range(episodes):
        (observation, _), over = env.reset(seed=episode), False
        while not over:
            observation, reward, _, over, _ = env.step(policy(observation))
            total += reward
    return total / episodes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    args = parser.parse_args()
    options = [
        "--direct",
        "--set=eval_episodes=500",
        *(f"--set={assignment}" for assignment in args.set),
    ]
    seeds = range(1, args.seeds + 1)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        cells = {
            (task, scenario): [
                pool.submit(train, f"{task}_active", seed, *options, f"--set=scenario={scenario}")
                for seed in seeds
            ]
            for task in ("reacher", "point")
            for scenario in ("easy", "duplicate", "adversarial")
        }
        still = stock_return(lambda _: np.zeros(2))
        expert = stock_return(make_task("reacher").expert)
        print(f"in Reacher-v5 the expert returns {expert:.2f}, and standing still {still:.2f}")
        print("task     scenario     IQM    lowest  blank  demos  IQM in Reacher-v5")
        for (task, scenario), jobs in cells.items():
            runs = [job.result() for job in jobs]
            scores = [run["score"] for run in runs]
            row = f"{task:<8} {scenario:<12} {iqm(scores):.3f}  {min(scores):.3f}   "
            row += f"{blank_share(runs):<6.1%} {max(run['demos'] for run in runs):<6}"
            if task == "reacher":
                stock = iqm([stock_return(load_policy(run["run"])) for run in runs])
                row += f" {(stock - still) / (expert - still):.3f}"
            print(row, flush=True)


if __name__ == "__main__":
    main()
