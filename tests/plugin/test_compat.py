"""Each name in plugin/compat.py, against the installed pytest, xdist and execnet.

A test's name says what stops working for users if it fails after an upgrade.
"""

import ast
import re
import threading
from graphlib import TopologicalSorter
from pathlib import Path
from types import ModuleType, SimpleNamespace

import execnet.gateway_socket
import pytest
from xdist.dsession import DSession
from xdist.scheduler import LoadScheduling
from xdist.workermanage import NodeManager, WorkerController

import pytest_agentbench
from pytest_agentbench.plugin import compat

PACKAGE = Path(pytest_agentbench.__file__).parent
PARAMETERS = """
    import pytest

    @pytest.fixture
    def ours(request):
        return 1

    @pytest.mark.parametrize("size", ["s", "m"])
    def test_it(ours, size): ...
"""


@pytest.fixture
def item(pytester):
    return pytester.getitems(PARAMETERS)[1]


@pytest.fixture
def controller(pytester):
    """xdist's objects for two workers, of which the first has a process and neither is set up."""
    config = pytester.parseconfigure("--tx=2*popen", "--dist=load")
    session = config.pluginmanager.get_plugin("dsession")
    assert isinstance(session, DSession)
    session.nodemanager, session.sched = NodeManager(config), LoadScheduling(config)
    gateway = session.nodemanager.group.makegateway("popen//id=first")
    nodes = [WorkerController(session.nodemanager, gateway, config, None) for _ in range(2)]
    yield SimpleNamespace(config=config, session=session, nodes=nodes, gateway=gateway)
    session.nodemanager.teardown_nodes()


def test_a_failed_assert_in_a_check_shows_its_values():
    tree = ast.parse(source := b"n = 41; assert n == 42")
    compat.rewrite_asserts(tree, source, "checks.py")
    with pytest.raises(AssertionError, match="41 == 42"):
        exec(compile(tree, "checks.py", "exec"), {})


def test_a_trial_under_the_pass_mark_is_run_again_by_lf(pytester):
    config = pytester.parseconfigure("--lf")
    compat.add_last_failed(
        config, pytest.TestReport("a.py::b", ("a.py", 0, "b"), {}, "failed", "", "call")
    )
    assert list(map(str, config.pluginmanager.get_plugin("lfplugin").lastfailed)) == ["a.py::b"]


def test_scores_find_their_junit_case():
    assert compat.mangle_test_address("a/task.yaml::t[r1]") == ["a.task.yaml", "t[r1]"]
    assert compat.bin_xml_escape("a\x07") == "a#x07"


def test_the_projects_conftests_load_for_tasks_elsewhere(pytester):
    assert compat.early_options(pytester.parseconfig("tasks")).file_or_dir == ["tasks"]


def test_a_conftest_inside_a_task_is_never_imported(pytester):
    pytester.makepyfile(**{"task/conftest": "raise SystemExit", "task/test_a": "def test(): ..."})
    pytester.makeconftest("""
        from pytest_agentbench.plugin import compat

        def pytest_configure(config):
            compat.conftests_by_folder(config)[config.rootpath / "task"] = []
    """)
    pytester.inline_run().assertoutcome(passed=1)


def test_a_run_on_tasks_elsewhere_is_rooted_in_the_project(pytester):
    config, project = pytester.parseconfig(), pytester.mkdir("project")
    assert config.pluginmanager._is_in_confcutdir(pytester.path)
    compat.move_rootdir(config, project)
    assert config.rootpath == project
    assert not config.pluginmanager._is_in_confcutdir(pytester.path)


def test_tasks_in_a_folder_named_build_are_found(pytester):
    config = pytester.parseconfig()
    assert "build" in compat.take_default_norecursedirs(config)
    assert config.getini("norecursedirs") == []
    pytester.makeini("[pytest]\nnorecursedirs = mine")
    assert compat.take_default_norecursedirs(pytester.parseconfig()) == []


def test_a_task_gives_an_item_for_each_trial(item):
    setattr(item.module, "any-name", item.function)
    made = compat.make_items(item.parent, "any-name", item.function)
    assert [one.name for one in made] == ["any-name[s]", "any-name[m]"]


def test_a_trial_is_shown_at_its_task(item):
    compat.set_location(item, "a/task.yaml")
    assert item.location == ("a/task.yaml", 0, "test_it[m]")


def test_a_trial_knows_its_variant(item):
    assert compat.parameters(item) == {"size": "m"}
    assert compat.parameter_index(item, "size") == 1


def test_a_trial_gets_its_fixtures_and_a_worker_tears_them_down(item):
    item.ihook.pytest_runtest_setup(item=item)
    assert compat.fixture_values(item)["ours"] == 1
    item.session.addfinalizer(lambda: ended.append(True))
    ended = []
    compat.tear_down_all(item.session)
    assert ended


def test_an_override_is_told_from_an_unrelated_fixture(item):
    (only,) = compat.fixture_definitions(item, "ours")
    assert (only.func.__name__, only.argnames) == ("ours", ("request",))


def test_another_plugins_fixture_wins_over_ours(item):
    for function in (print, lambda: None):
        pytest.register_fixture(name="shared", func=function, node=item.session)
    assert compat.fixture_definitions(item, "shared")[-1].func is not print
    compat.rank_last(item.session, ["shared"], ModuleType(__name__))
    assert compat.fixture_definitions(item, "shared")[-1].func is print


def test_validate_runs_its_trials(item):
    reports = compat.run_unreported(item, None)
    assert [one.when for one in reports if one.passed] == ["setup", "call", "teardown"]


def test_last_failed_reaches_workers_and_tasks_with_odd_names(pytester):
    file = pytester.makepyfile(test_a="def test_a(): ...\ndef test_b(): assert 0")
    pytester.inline_run()
    assert compat.last_failed(pytester.parseconfigure()) is None
    assert compat.last_failed(pytester.parseconfigure("--lf")) == ["test_a.py::test_b"]
    pytester.makeconftest(f"""
        from pytest_agentbench.plugin import compat

        def pytest_sessionstart(session):
            compat.set_last_failed(session.config, ["test_a.py::test_a"])
            compat.collect_for_last_failed(session.config, session.path / {file.name!r})
    """)
    pytester.inline_run("--lf").assertoutcome(passed=1)


def test_progress_is_shown_and_a_restart_in_utf8_keeps_its_output(pytester):
    pytester.makepyfile("""
        from pytest_agentbench.plugin import compat

        def test_it(pytestconfig):
            print("hidden")
            with compat.uncaptured(pytestconfig):
                print("progress")

        def test_last(pytestconfig):
            compat.stop_capturing(pytestconfig)
            print("restarted")
    """)
    shown = pytester.runpytest().stdout.str()
    assert ("hidden" in shown, "progress\n" in shown, "restarted" in shown) == (False, True, True)


def test_the_last_line_counts_the_gate_and_the_judge(pytester):
    pytester.makepyfile(test_a="def test_a(): ...\ndef test_b(): assert 0")
    pytester.makeconftest("""
        import pytest
        from pytest_agentbench.plugin import compat

        @pytest.hookimpl(wrapper=True)
        def pytest_runtest_makereport():
            if (report := (yield)).failed:
                compat.mark_xfailed(report, "under a gate")
            return report

        def pytest_terminal_summary(terminalreporter):
            report = pytest.TestReport("gate", ("gate", 0, "gate"), {}, "failed", None, "call")
            compat.count(terminalreporter, "gate failed", report)
            compat.uncount(terminalreporter, "passed", {"test_a.py::test_a"})
    """)
    assert "= 1 xfailed, 1 gate failed in" in pytester.runpytest().outlines[-1]


def test_workers_are_set_up_and_answer_and_the_run_stops_when_none_is_left(pytester):
    pytester.makepyfile("def test_it(): ...")
    pytester.makeconftest("""
        from pytest_agentbench.plugin import compat

        def pytest_xdist_setupnodes(config):
            compat.set_worker_arguments(config, ["--maxfail=7"])

        def pytest_configure_node(node):
            compat.worker_input(node)["word"] = "sent"

        def pytest_sessionstart(session):
            config = session.config
            given = compat.worker_input(config).get("word")
            compat.worker_output(config)["word"] = f"{given} {config.option.maxfail}"

        def pytest_testnodedown(node):
            print(compat.worker_output(node)["word"], compat.is_down(node))
            print("last", compat.is_last_worker(node), compat.all_have_collected(node.config))
            compat.stop_workers(node.config, "none is left")
    """)
    shown = pytester.runpytest_subprocess("-n1").stdout
    shown.fnmatch_lines(["*sent 7 True", "last True True", "*Interrupted: none is left*"])


def test_workers_are_counted_and_nothing_is_copied_into_their_checkout(controller):
    assert compat.worker_specs(controller.config) == ["popen", "popen"]
    assert hasattr(controller.session.nodemanager, "roots")
    compat.copy_nothing_to_workers(controller.config)
    assert controller.session.nodemanager.roots == []


def test_a_worker_that_cannot_start_or_restart_is_no_internal_error(controller):
    def refuse(start, spec, *more):
        raise pytest.UsageError("cannot start")

    compat.wrap_worker_start(controller.config, refuse)
    compat.wrap_worker_restart(controller.config, lambda restart, node: restart(node))
    with pytest.raises(pytest.UsageError, match="cannot start"):
        controller.session._clone_node(controller.nodes[0])


def test_a_worker_with_other_tasks_gets_no_trials(controller):
    scheduler, (first, second) = controller.session.sched, controller.nodes
    for node in controller.nodes:
        scheduler.add_node(node)
    scheduler.add_node_collection(first, ["a"])
    assert (compat.was_refused(first), compat.was_refused(second)) == (False, True)
    scheduler.add_node_collection(second, ["b"])
    assert not compat.collections_agree(scheduler)


def test_trials_are_handed_out_one_at_a_time(controller):
    """TrialScheduling is a subclass, so it uses these itself."""
    state = {"collection", "pending", "node2pending", "node2collection", "maxschedchunk"}
    assert state <= vars(controller.session.sched).keys()
    assert callable(LoadScheduling.check_schedule)
    assert callable(WorkerController.send_runtest_some)
    assert controller.nodes[0].shutting_down is False


def test_threads_share_a_connection_and_a_silent_worker_is_cut_off(controller):
    gateway = compat.gateway_named(controller.config, "first")
    compat.allow_threads(gateway)
    channel = gateway.remote_exec("for one in channel: channel.send(one)")
    threading.Thread(target=channel.send, args=("beat",)).start()
    assert channel.receive() == "beat"
    compat.disconnect(gateway)
    with pytest.raises(EOFError):
        channel.receive(60)
    assert {"close_read", "close_write"} <= vars(execnet.gateway_socket.SocketIO).keys()


def test_rerunfailures_does_not_crash_a_worker_on_another_machine(pytester):
    pytester.makepyfile("TRIES = [1, 0]\ndef test_it(): assert TRIES.pop()")
    pytester.makeconftest("""
        import pytest
        from pytest_agentbench.plugin.options import ON_ANOTHER_MACHINE

        @pytest.hookimpl(trylast=True)
        def pytest_configure_node(node):
            node.workerinput.update({ON_ANOTHER_MACHINE: True, "sock_port": None})
    """)
    counts = pytester.runpytest_subprocess("-n1", "--reruns=1").parseoutcomes()
    assert counts == {"passed": 1, "rerun": 1}


def modules(folder):
    files = (one for one in folder.rglob("*.py") if "_bundled" not in one.parts)
    return {str(one.relative_to(PACKAGE)): ast.parse(one.read_bytes()) for one in files}


def imported(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_every_name_in_compat_is_tested_here():
    source = (PACKAGE / "plugin/compat.py").read_text()
    names = set(re.findall(r"^(?:def|from _pytest.* as) ([a-z]\w+)", source, re.MULTILINE))
    tested = set(re.findall(r"compat\.(\w+)", Path(__file__).read_text()))
    assert names - tested == {"keep_reruns_local"}  # The plugin calls it, in the test above.


def test_no_other_module_uses_a_private_name():
    undocumented = {
        *("workerinput", "workeroutput", "dsession", "lfplugin", "capturemanager", "nodemanager"),
        *("known_args_namespace", "funcargs", "callspec", "wasxfail", "shouldstop", "sched"),
    }
    found = []
    for name, tree in modules(PACKAGE).items():
        if name == "plugin/compat.py":
            continue
        private = r"_pytest\b|xdist\.(?!scheduler\.LoadScheduling$)|execnet\.[a-z_]"
        found += [(name, one) for one in imported(tree) if re.match(private, one)]
        if name.startswith("plugin/"):  # No other layer is given pytest's objects.
            found += [(name, one) for one in foreign_names(tree, undocumented)]
    assert found == []


def foreign_names(tree, undocumented):
    nodes = list(ast.walk(tree))
    attributes = [one for one in nodes if isinstance(one, ast.Attribute)]
    own = {one.name for one in nodes if isinstance(one, ast.FunctionDef)}
    own |= {one.attr for one in attributes if isinstance(one.ctx, ast.Store)}
    for one in attributes:
        owner = ast.unparse(one.value)
        is_ours = owner in ("os", "signal") or (owner == "self" and one.attr in own)
        if one.attr in undocumented or (re.match("_[^_]", one.attr) and not is_ours):
            yield ast.unparse(one)
    yield from undocumented & {one.value for one in nodes if isinstance(one, ast.Constant)}
    for one in nodes:
        if isinstance(one, ast.ClassDef) and re.search(r"pytest\.|Load", ast.unparse(one.bases)):
            inherited = {*dir(pytest.Module), *dir(pytest.Function), *dir(LoadScheduling)}
            methods = {method.name for method in one.body if isinstance(method, ast.FunctionDef)}
            yield from (name for name in methods & inherited if re.match("_[^_]", name))


def test_the_plugin_has_no_import_circle_and_keeps_controller_and_worker_apart():
    trees = modules(PACKAGE / "plugin")
    uses = {}
    for name, tree in trees.items():
        paths = [one.partition("pytest_agentbench.")[2].replace(".", "/") for one in imported(tree)]
        files = {f"{path}.py" for one in paths for path in (one, one.rpartition("/")[0])}
        uses[name] = files & trees.keys()
    TopologicalSorter(uses).prepare()
    for name, used in uses.items():
        sides = {one.split("/")[1] for one in (name, *used)} & {"controller", "worker"}
        assert name == "plugin/startup.py" or sides <= {name.split("/")[1]}, name
