using System;
using System.Collections.Generic;
using StandIns;

namespace UnityEngine
{
    public interface ISubsystem { bool running { get; } }

    public static class SubsystemManager
    {
        public static void GetSubsystems<T>(List<T> subsystems) where T : ISubsystem
        {
            subsystems.Clear();
            if (Engine.XR is T subsystem) subsystems.Add(subsystem);
        }
    }
}

namespace UnityEngine.XR
{
    public enum XRNode { Head = 3, LeftHand = 4, RightHand = 5 }
    [Flags] public enum InputTrackingState : uint { None = 0, Position = 1, Rotation = 2 }
    [Flags] public enum InputDeviceCharacteristics : uint { EyeTracking = 16 }

    public struct InputFeatureUsage<T>
    {
        public InputFeatureUsage(string usageName) => name = usageName;
        public string name { get; set; }
    }

    public static class CommonUsages
    {
        public static InputFeatureUsage<bool> isTracked = new InputFeatureUsage<bool>("IsTracked");
        public static InputFeatureUsage<bool> userPresence = new InputFeatureUsage<bool>("UserPresence");
        public static InputFeatureUsage<float> grip = new InputFeatureUsage<float>("Grip");
        public static InputFeatureUsage<Vector3> devicePosition = new InputFeatureUsage<Vector3>("DevicePosition");
        public static InputFeatureUsage<Quaternion> deviceRotation = new InputFeatureUsage<Quaternion>("DeviceRotation");
        public static InputFeatureUsage<InputTrackingState> trackingState = new InputFeatureUsage<InputTrackingState>("TrackingState");
    }

    public struct InputDevice
    {
        internal Dictionary<string, object> Features;

        public bool isValid => Features is { Count: > 0 };
        public bool TryGetFeatureValue(InputFeatureUsage<bool> usage, out bool value) => Get(usage, out value);
        public bool TryGetFeatureValue(InputFeatureUsage<float> usage, out float value) => Get(usage, out value);
        public bool TryGetFeatureValue(InputFeatureUsage<Vector3> usage, out Vector3 value) => Get(usage, out value);
        public bool TryGetFeatureValue(InputFeatureUsage<Quaternion> usage, out Quaternion value) => Get(usage, out value);
        public bool TryGetFeatureValue(InputFeatureUsage<InputTrackingState> usage, out InputTrackingState value) => Get(usage, out value);

        bool Get<T>(InputFeatureUsage<T> usage, out T value)
        {
            object found = null;
            bool has = isValid && Features.TryGetValue(usage.name, out found);
            value = has ? (T)found : default;
            return has;
        }
    }

    public class InputDevices
    {
        public static InputDevice GetDeviceAtXRNode(XRNode node) => new InputDevice { Features = Engine.Devices[(int)node] };

        public static void GetDevicesWithCharacteristics(InputDeviceCharacteristics desiredCharacteristics, List<InputDevice> inputDevices)
        {
            inputDevices.Clear();
            if (Engine.Eyes.Count > 0) inputDevices.Add(new InputDevice { Features = Engine.Eyes });
        }
    }

    public class XRInputSubsystem : ISubsystem
    {
        public event Action<XRInputSubsystem> trackingOriginUpdated, boundaryChanged;
        public bool running => true;

        public bool TryGetBoundaryPoints(List<Vector3> boundaryPoints)
        {
            boundaryPoints.Clear();
            boundaryPoints.AddRange(Engine.Boundary);
            return boundaryPoints.Count > 0;
        }

        internal void Raise(bool origin) => (origin ? trackingOriginUpdated : boundaryChanged)?.Invoke(this);
    }
}

namespace UnityEngine.XR.OpenXR
{
    public class OpenXRSettings
    {
        public static bool AllowRecentering { get; private set; }
        public static void SetAllowRecentering(bool allowRecentering, float floorOffset = 1.5f) => AllowRecentering = allowRecentering;
    }
}
