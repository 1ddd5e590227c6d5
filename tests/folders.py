import shutil


def copy_folder(source, target):
    """The contents alone. On Windows, `copytree`'s default calls CopyFile2, which Wine lacks."""
    return shutil.copytree(source, target, copy_function=shutil.copyfile)
