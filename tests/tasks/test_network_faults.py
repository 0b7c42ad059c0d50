from pytest_agentbench.tasks.network_faults import NetworkFaults, read_network_faults


def read(folder, text):
    (folder / "network_faults.yaml").write_text(text)
    warnings = []
    return read_network_faults(folder, warnings), warnings


def test_an_empty_file_turns_the_faults_off_with_a_warning(tmp_path):
    faults, (warning,) = read(tmp_path, "# to do\n")
    assert faults == NetworkFaults()
    assert "is empty, so there are no faults" in warning


def test_a_periodic_setting_with_no_value_counts_as_absent(tmp_path):
    text = "periodic_faults:\n  interval_seconds:\n  faults:\n  # - kind: dns_fail\n"
    assert read(tmp_path, text) == (NetworkFaults(), [])
