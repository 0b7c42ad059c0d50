import copy
import random
from dataclasses import replace

import pytest

from pytest_agentbench.recordings.matching import Diverged, Matcher
from tests.support.traffic import CHAT, PROTOCOLS, RESPONSES, Talk, record

SYSTEM = "You are a careful coding agent. Use the shell to finish the task."
TASK = "Count the rows of every table and write them to report.txt."
TITLES = "Write a short title for this."


def served(matcher, exchange):
    return matcher.take(exchange.protocol, exchange.request).reply


def steps(talk, name, count, output="ok"):
    calls = [talk.step("Looking.", (f"{name}{n}", "ls"), output) for n in range(count)]
    return [*calls, talk.step(f"Done with {name}.")]


def conversations(protocol, seed, changed):
    """A main loop that compacts, its side calls, and subagents. Twins come last."""
    shape, noise = random.Random(seed), random.Random(changed)
    stream = shape.random() < 0.5

    def talk(system, task, tools=("shell",)):
        clock = f" It is 2031-01-0{1 + changed} {noise.randrange(24)}:{noise.randrange(10, 60)}."
        tools = (*tools, "grep") if changed and tools else tools
        return Talk(protocol, system + clock + " Be brief." * changed, task, tools, stream)

    main = talk(SYSTEM, TASK + " Please." * changed)
    output = f"took {noise.random()} s"
    head = [main.step("Looking.", (f"main{n}", "ls"), output) for n in range(shape.randint(1, 4))]
    fork = copy.deepcopy(main)
    fork.items.append({"role": "user", "content": "Summarise the work so far."})
    head.append(main.rejection())
    main.items[0] = {"role": "user", "content": "Summary: some tables were listed."}
    tasks = ["Read part 1.", "Read part 10.", "Read 2020-01-01.", "Read 2020-01-02."]
    return [
        head + steps(main, "after", 2),
        [fork.step("Some tables were listed.")],
        [talk(TITLES, TASK, ()).step("Rows")],
        *(
            steps(talk("You explore.", task), f"s{n}-", shape.randint(0, 3), str(noise.random()))
            for n, task in enumerate(tasks)
        ),
        *(steps(talk("You explore.", "Guess."), f"t{n}-", shape.randint(0, 3)) for n in range(3)),
    ]


def interleave(queues, rng):
    turns = [number for number, queue in enumerate(queues) for _ in queue]
    rng.shuffle(turns)
    rest = [iter(queue) for queue in queues]
    return [(number, next(rest[number])) for number in turns]


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("changed", [0, 1])
def test_every_conversation_gets_its_own_replies_in_any_interleaving(tmp_path, protocol, changed):
    for seed in range(15):
        rng = random.Random(seed)
        recorded = conversations(protocol, seed, 0)
        matcher = Matcher(record(tmp_path, [one for _, one in interleave(recorded, rng)]))
        live = conversations(protocol, seed, changed)
        twins = {queue[0].reply: index for index, queue in enumerate(recorded) if index >= 7}
        replies = {number: [] for number in range(len(live))}
        for number, exchange in interleave([[*q, *q[-1:] * 3] for q in live], rng):
            got = replies[number]
            # A twin goes on from whichever first reply it was given.
            own = live[twins[got[0]] if number >= 7 and got else number]
            if len(got) < len(own):
                got.append(served(matcher, own[len(got)] if got else exchange))
        expected = [[one.reply for one in queue] for queue in recorded]
        assert list(replies.values())[:7] == expected[:7]
        assert sorted(list(replies.values())[7:]) == sorted(expected[7:])
        assert bool(matcher.notes) == bool(changed)


@pytest.mark.parametrize(
    ("change", "note"),
    [
        ({"system": "Wholly new words."}, "the system prompt"),
        ({"task": "Wholly new words."}, "a user message"),
        ({"system": "New.", "task": "Words."}, "a user message"),
        ({"tools": ["a", "b"]}, '+a +b -shell"'),
        ({"output": "other"}, "a tool's output"),
        ({"output": "at 11:45"}, "a timestamp"),
    ],
)
def test_a_change_is_noted_once(tmp_path, change, note):
    def run(system=SYSTEM, task=TASK, tools=("shell",), output="at 10:30"):
        return steps(Talk(CHAT, system, task, tools), "c", 3, output)

    matcher = Matcher(record(tmp_path, run()))
    assert [served(matcher, one) for one in run(**change)] == [one.reply for one in run()]
    assert sum(note in line for line in matcher.notes) == 1
    assert len(matcher.notes) == len(change)


@pytest.mark.parametrize(
    "stranger",
    [
        Talk(CHAT, TITLES, TASK, ()),
        Talk(CHAT, "You explore.", "Find a cat.", ["eyes"]),
        Talk(CHAT, SYSTEM, TASK, stream=True),
        Talk("anthropic", SYSTEM, TASK),
    ],
)
def test_a_stranger_does_not_take_the_main_reply(tmp_path, stranger):
    main = Talk(CHAT, SYSTEM, TASK).step("Done.")
    matcher = Matcher(record(tmp_path, [main]))
    with pytest.raises(Diverged, match=r"call 1 of a new conversation.*first difference"):
        served(matcher, stranger.step("?"))
    assert served(matcher, main) == main.reply


def test_a_conversation_that_runs_out_does_not_borrow_from_its_sibling(tmp_path):
    def run(name, count, output="ok"):
        return steps(Talk(CHAT, SYSTEM, f"Read part {name}.", ["shell"]), name, count, output)

    matcher = Matcher(record(tmp_path, run("a", 2)[:2] + run("b", 4)))
    first, second, third = run("a", 2, "no such file")
    served(matcher, first), served(matcher, second)
    with pytest.raises(Diverged):
        served(matcher, first)
    with pytest.raises(Diverged) as caught:
        served(matcher, third)
    assert str(caught.value) == (
        "the recording has no reply for call 3 of conversation 1 (2 calls recorded), which opens"
        ' "Read part a.". Its last message, from the tool: "no such file". The first difference is'
        " in a tool's output, against call 2 of conversation 1: message 4,"
        ' "ok" is now "no such file".'
    )
    assert matcher.notes[-1].startswith("the replay left 5 of 7 recorded calls unused")


def test_an_agent_with_its_history_in_one_prompt_is_served_in_order(tmp_path):
    def run(outputs):
        prompts = [TASK + "".join(outputs[:n]) for n in range(len(outputs) + 1)]
        return [Talk(CHAT, SYSTEM, text, ()).step(f"r{n}") for n, text in enumerate(prompts)]

    recorded = run([" r0: apples", " r1: red pears and plums", " r2: figs"])
    matcher = Matcher(record(tmp_path, recorded))
    live = run([" r0: red pears and plums, figs", " r1: none", " r2: none"])
    assert [served(matcher, one) for one in live] == [one.reply for one in recorded]


@pytest.mark.parametrize("ids", ["constant", "made up by the agent"])
def test_order_holds_when_ids_say_nothing(tmp_path, ids):
    def run(salt):
        talk = Talk(CHAT, SYSTEM, TASK)
        calls = [("c" if ids == "constant" else f"{salt}{n}", "ls") for n in range(4)]
        return [talk.step("Again.", call) for call in calls]

    matcher = Matcher(record(tmp_path, run("x")))
    assert [matcher.take(CHAT, one.request).at for one in run("y")] == [1, 2, 3, 4]


def test_previous_response_id_names_the_conversation(tmp_path):
    def call(previous, text):
        exchange = Talk(RESPONSES, SYSTEM, text).step("Yes.")
        request = {**exchange.request, "previous_response_id": previous}
        return replace(exchange, request=request)

    matcher = Matcher(record(tmp_path, [call("a", "one"), call("b", "two")]))
    assert matcher.take(RESPONSES, call("b", "one").request).at == 2
