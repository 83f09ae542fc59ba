"""The peer: GAIL from `imitation`, on the true states of Reacher's expert.

It runs in an environment of its own. Every few rounds it prints its policy as one line of JSON, and
waits for a line in reply, so that scoring it costs it no time. The defaults are the quickest of
sixteen settings that were tried on other seeds.
"""

import argparse
import json
import sys

import gymnasium
import mujoco
import numpy as np
import torch
from imitation.algorithms.adversarial.gail import GAIL
from imitation.data.types import Trajectory
from imitation.rewards.reward_nets import BasicRewardNet
from imitation.util import logger
from imitation.util.networks import RunningNorm
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import DummyVecEnv

HORIZON, ACTION_SCALE = 54, 0.25
EULER, NO_CONTACTS = mujoco.mjtIntegrator.mjINT_EULER, int(mujoco.mjtDisableBit.mjDSBL_CONTACT)


class Reacher(gymnasium.Wrapper):
    """`Reacher-v4` with standardised observations of `Reacher-v5`, and actions scaled as ours."""

    def __init__(self, centre, spread):
        super().__init__(
            gymnasium.make("Reacher-v4", max_episode_steps=HORIZON, disable_env_checker=True)
        )
        # The same quick physics that we practise on.
        robot = self.unwrapped
        robot.model.opt.integrator, robot.model.opt.timestep, robot.frame_skip = EULER, 0.02, 1
        robot.model.opt.disableflags |= NO_CONTACTS
        self._centre, self._spread = centre, spread
        self.observation_space = gymnasium.spaces.Box(-np.inf, np.inf, (10,))
        self.action_space = gymnasium.spaces.Box(-1 / ACTION_SCALE, 1 / ACTION_SCALE, (2,))

    def reset(self, **options):
        observation, info = self.env.reset(**options)
        return (observation[:10] - self._centre) / self._spread, info

    def step(self, action):
        observation, *rest = self.env.step(ACTION_SCALE * action)
        return (observation[:10] - self._centre) / self._spread, *rest


def layers_of(policy, centre, spread):
    linear = [*policy.mlp_extractor.policy_net[::2], policy.action_net]
    layers = [[p.detach().double().numpy() for p in layer.parameters()] for layer in linear]
    weight, bias = layers[0]
    layers[0] = weight / spread, bias - weight @ (centre / spread)
    layers[-1] = [ACTION_SCALE * part for part in layers[-1]]
    return [[part.tolist() for part in layer] for layer in layers]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("demonstrations")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--envs", type=int, default=48)
    parser.add_argument("--batch", type=int, default=648)
    parser.add_argument("--epochs", type=int, default=8)
    parser.add_argument("--rate", type=float, default=2e-3)
    parser.add_argument("--log-std", type=float, default=-0.8)
    parser.add_argument("--updates", type=int, default=10)
    parser.add_argument("--judge-rate", type=float, default=3e-3)
    parser.add_argument("--judge-width", type=int, default=64)
    parser.add_argument("--actions", action="store_true", help="judge them too, which is slower")
    args = parser.parse_args()
    torch.set_num_threads(args.threads)

    shown = np.load(args.demonstrations)
    centre, spread = shown["observations"].mean((0, 1)), shown["observations"].std((0, 1))
    observations = ((shown["observations"] - centre) / spread).astype(np.float32)
    actions = (shown["actions"] / ACTION_SCALE).astype(np.float32)
    envs = DummyVecEnv([lambda: Reacher(centre, spread)] * args.envs)
    learner = PPO(
        "MlpPolicy",
        envs,
        n_steps=HORIZON,
        batch_size=args.batch,
        n_epochs=args.epochs,
        learning_rate=args.rate,
        gamma=0.97,
        gae_lambda=0.9,
        policy_kwargs={"log_std_init": args.log_std},
        seed=args.seed,
    )
    judge = BasicRewardNet(
        envs.observation_space,
        envs.action_space,
        use_action=args.actions,
        hid_sizes=(args.judge_width,) * 2,
        normalize_input_layer=RunningNorm,
    )
    gail = GAIL(
        demonstrations=[
            Trajectory(*episode, None, False) for episode in zip(observations, actions, strict=True)
        ],
        demo_batch_size=512,
        venv=envs,
        gen_algo=learner,
        reward_net=judge,
        n_disc_updates_per_round=args.updates,
        disc_opt_kwargs={"lr": args.judge_rate},
        custom_logger=logger.configure(format_strs=[]),
    )

    def report(finished):
        if finished % 2:
            print(json.dumps(layers_of(learner.policy, centre, spread)), flush=True)
            if not sys.stdin.readline():
                sys.exit()

    gail.train(10**9, report)


if __name__ == "__main__":
    main()
