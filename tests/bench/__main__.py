"""The benchmark's command line. Run it from tests/: python -m bench --help"""

import argparse
import signal
import sys
from dataclasses import asdict

import yaml

from bench.kinds import KINDS, serve
from bench.probe import measure_other
from bench.run import Figures, Run, WrongTotalsError
from bench.shapes import SHAPES, Shape, shape_of


def shape_from(arguments: argparse.Namespace, nodes: int) -> Shape:
    return shape_of(
        arguments.shape, nodes, workers=arguments.workers, hanging=arguments.hanging, seed=arguments.seed
    )


def print_table(columns: dict[str, Figures]) -> None:
    print(" " * 26 + "".join(f"{title:>16}" for title in columns))
    for name in next(iter(columns.values())):
        print(f"{name:<26}" + "".join(f"{figures[name]:>16,.1f}" for figures in columns.values()))


def measure(arguments: argparse.Namespace, shape: Shape) -> Figures:
    with serve(arguments.kind, shape) as served:
        run = Run(served, shape, arguments.interval)
        with run.checked() as exporter:
            figures = run.steady(exporter, arguments.polls)
            if not arguments.quick:
                figures |= run.mid_poll(exporter, arguments.polls)
            if arguments.prometheus:
                figures |= run.prometheus(exporter)
        if not arguments.quick:
            figures |= run.between_polls() | run.command("once") | run.command("report")
        return figures


def run_ours(arguments: argparse.Namespace) -> None:
    columns = {
        f"{nodes:,} nodes": measure(arguments, shape_from(arguments, nodes)) for nodes in arguments.nodes
    }
    print(f"{arguments.kind}, {arguments.shape}: the totals are the generator's")
    print_table(columns)


def run_other(arguments: argparse.Namespace) -> None:
    cost = measure_other(arguments.pid, arguments.url, arguments.scrapes, arguments.pause)
    print_table({f"pid {arguments.pid}": asdict(cost)})


def only_serve(arguments: argparse.Namespace) -> None:
    with serve(arguments.kind, shape_from(arguments, arguments.nodes)) as served:
        for total in served.totals:
            print(f"# {total.family} {total.labels} {total.value}")
        print(yaml.safe_dump({"sources": [served.source | {"cluster": "bench"}]}), flush=True)
        signal.pause()


def parse_arguments() -> argparse.Namespace:
    cluster = argparse.ArgumentParser(add_help=False)
    cluster.add_argument("kind", choices=KINDS)
    cluster.add_argument("--shape", choices=SHAPES, default="usual")
    cluster.add_argument("--workers", action="store_true", help="also ask each NodeManager or agent")
    cluster.add_argument("--hanging", type=float, default=0, help="share of host exporters that never answer")
    cluster.add_argument("--seed", type=int, default=1)

    parser = argparse.ArgumentParser(prog="bench")
    commands = parser.add_subparsers(required=True)
    ours = commands.add_parser("run", parents=[cluster], help="check and measure cluster_exporter")
    ours.add_argument("--nodes", type=int, nargs="+", default=[1000], help="one column for each size")
    ours.add_argument("--polls", type=int, default=4, help="how many to measure")
    ours.add_argument(
        "--interval", type=float, help="seconds between polls; by default it grows with the size"
    )
    ours.add_argument("--quick", action="store_true", help="only the cost of a poll and a scrape")
    ours.add_argument(
        "--prometheus", action="store_true", help="also the memory of a Prometheus that scrapes it"
    )
    ours.set_defaults(act=run_ours)

    served = commands.add_parser("serve", parents=[cluster], help="print the totals and settings, then serve")
    served.add_argument("--nodes", type=int, default=1000)
    served.set_defaults(act=only_serve)

    other = commands.add_parser("other", help="measure any running exporter")
    other.add_argument("pid", type=int)
    other.add_argument("url", help="of its metrics")
    other.add_argument("--scrapes", type=int, default=4)
    other.add_argument("--pause", type=float, default=0, help="its poll interval in seconds, if it has one")
    other.set_defaults(act=run_other)
    return parser.parse_args()


def main() -> None:
    # Leaves through the `with` blocks, which stop what they started.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: sys.exit(1))
    arguments = parse_arguments()
    try:
        arguments.act(arguments)
    except WrongTotalsError as error:
        sys.exit(f"wrong totals, so no times:\n{error}")


if __name__ == "__main__":
    main()
