from sightline_core.files import shared_folder


def test_another_packages_data_is_found_under_its_own_prefix(tmp_path, monkeypatch):
    (vehicles := tmp_path / 'bringup/share/bringup/vehicles').mkdir(parents=True)
    monkeypatch.setenv('AMENT_PREFIX_PATH', f'{tmp_path / "tools"}:{tmp_path / "bringup"}')
    assert shared_folder(str(tmp_path / 'tools/lib/tools/vehicle.py'), 'bringup', 'vehicles') == vehicles
