from rashomon.worktree.locate import find_tree
from rashomon.worktree.packages import package_of


def found(folder, project_dir=""):
    tree = find_tree(str(folder), str(project_dir))
    return tree.root, tree.project, tree.git


def own_tree(project, git=True):
    return str(project.root), str(project.root), git


def test_a_folder_that_is_gone_or_behind_a_link_still_has_its_tree(repo):
    repo.sh("ln -s app/src ../link")
    assert found(repo.root / "gone/deeper") == found(repo.root.parent / "link") == own_tree(repo)


def test_a_session_in_a_subfolder_has_the_whole_tree(repo):
    assert found(repo.root / "src", repo.root / "src") == own_tree(repo)


def test_a_linked_worktree_is_its_own_tree_in_the_same_project(repo):
    for place in (repo.root / ".claude/worktrees/fix", repo.root.parent / "side"):
        repo.sh(f"git worktree add -q {place}")
        assert found(place / "src", repo.root) == (str(place), str(repo.root), True)


def test_a_submodule_belongs_to_its_superproject_and_a_nested_clone_does_not(repo, folder):
    folder("lib").write({"lib.py": ""}).commit()
    repo.sh("git -c protocol.file.allow=always submodule add -q ../lib deps/lib")
    clone = folder("app/clone").write({"a.py": ""}).commit()
    assert found(repo.root / "deps/lib") == own_tree(repo)
    assert found(clone.root) == own_tree(clone)


def test_with_no_git_the_project_folder_is_the_tree(folder):
    project, other = folder("app").write({".git/junk": ""}), folder("app2")
    assert found(project.root / "src", project.root) == own_tree(project, git=False)
    assert found(other.root, project.root) == own_tree(other, git=False)


def test_dotfiles_in_the_home_folder_own_only_what_they_track(folder):
    home = folder("").write({".config/nvim/init.lua": ""}).commit()
    project = folder("code/app").write({"a.py": ""})
    assert found(project.root / "src", project.root) == found(project.root) == own_tree(project, git=False)
    assert found(home.root / ".config/nvim") == own_tree(home)


def test_a_project_that_the_repository_above_ignores_stands_alone(repo, folder):
    project = folder("app/dist/trial")
    assert found(project.root, project.root) == own_tree(project, git=False)
    assert found(project.root, repo.root) == own_tree(repo)


def test_a_path_is_in_the_package_of_the_nearest_manifest(folder):
    project = folder("app").write({"web/package.json": "", "web/api/go.mod": "", "net/App.csproj": "", "lib/a.py": ""})
    expected = {"web": "web", "web/gone/a.ts": "web", "web/api/a.go": "web/api", "net/a.cs": "net"}
    expected.update(dict.fromkeys(["lib/a.py", "", "../web"], ""))
    assert {path: package_of(str(project.root), path) for path in expected} == expected
