def link(recordings):
    pass


def siblings(path):
    return ()
