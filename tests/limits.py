from contextlib import contextmanager


@contextmanager
def files_limited(size):
    """As `ulimit -f`. No fixture, since pytest's own output may be a larger file."""
    import resource  # which Windows lacks

    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
