using System.ComponentModel;
using UnityEngine;

namespace Farwalk
{
    /// <summary>Starts a sidecar with the game, again if it dies, and stops it with the game.</summary>
    [AddComponentMenu("farwalk/Sidecar Launcher")]
    [DisallowMultipleComponent]
    public sealed class SidecarLauncher : RigPart
    {
        [Tooltip("A Python that has farwalk installed. Empty: the one that the install script made.")]
        public string Python = "";

        [Tooltip("More options for \"farwalk serve\".")]
        public string Options = "";

        Sidecar sidecar;
        Client told;

        protected override void OnDisable()
        {
            base.OnDisable();
            StopSidecar();
            if (Rig != null) Rig.Client?.Open(Rig.SettingsInUse.Address);
        }

        protected override void Prepare()
        {
            if (sidecar == null) Launch();
            else if (sidecar.LastWords is { } lastWords)
            {
                if (sidecar.Address == null) Fail($"the sidecar did not start: {lastWords}");
                StopSidecar();
            }
            else if (sidecar.Address != null && told != Rig.Client)
                (told = Rig.Client).Open(sidecar.Address);
        }

        void Launch()
        {
            // A standalone headset has no Python, and people who share a room must share a sidecar.
            var settings = Rig.SettingsInUse;
            if (Application.isMobilePlatform || settings.RoomName != "" || settings.Address != new ClientSettings().Address)
            {
                enabled = false;
                return;
            }
            string python = Python == "" ? Sidecar.InstalledPython : Python;
            try
            {
                sidecar = new Sidecar(python, Options, settings.Token);
            }
            catch (Win32Exception)
            {
                Fail($"cannot run {python}. Install the sidecar, or set this component's Python.");
            }
        }

        void StopSidecar()
        {
            sidecar?.Dispose();
            (sidecar, told) = (null, null);
        }
    }
}
