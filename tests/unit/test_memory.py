import psutil

from checker.core.memory import measure_total_memory


class ProcessWithHiddenPages(psutil.Process):
    """Another process, as macOS shows it to a user other than root."""

    def memory_full_info(self):
        raise psutil.AccessDenied(self.pid)


def test_resident_size_counts_where_exact_size_is_denied():
    assert measure_total_memory([ProcessWithHiddenPages()]) > 1 << 20
