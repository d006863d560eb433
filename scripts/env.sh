# After `make setup`, `source scripts/env.sh` in bash gives the `sightline` command and the nodes.
_root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
if [ -n "${ROS_DISTRO:-}" ]; then
  source "$_root/.venv-$ROS_DISTRO/bin/activate"
else
  source "$_root/.venv/bin/activate"
  export AMENT_PREFIX_PATH="$VIRTUAL_ENV" CMAKE_PREFIX_PATH="$VIRTUAL_ENV"
fi
if [ "${1:-}" != --underlay ]; then
  source "$_root/install/local_setup.bash"
fi
unset _root
