// This folder repeats server/farwalk/redirect, file for file. tests/unity holds the two together.
using System;
using static Farwalk.Angles;

namespace Farwalk
{
    /// <summary>Why the app must show "stop", with the boundary. Gains are suspended meanwhile.</summary>
    public enum Stop
    {
        None,
        NoRoom,

        /// <summary>The origin changed or a jump lasted: the room must be aligned again.</summary>
        Realign,
        TrackingLost,

        /// <summary>Off the floor, or all but touching a wall: walk to the refuge.</summary>
        Outside,
        ResetIgnored,
        Operator,
        NotAdmitted,

        /// <summary>The room is shared, and the others' positions are too old.</summary>
        Stale,
    }

    /// <summary>One frame of what the headset does by itself, whatever the server says or fails to say.</summary>
    internal sealed class Redirector
    {
        const double StaleS = 0.25, LostS = 0.2;
        const int LostFrames = 20; // a clock that stands still cannot measure LostS
        const double MaxStepS = 0.2; // motion across a longer gap is shown as it is
        const double MovingMPerS = 0.05, BriskMPerS = 0.4;

        public readonly Policy Policy = new Policy();
        public readonly Reset Reset = new Reset();
        public readonly Guard Guard;
        public readonly Steering Steering;
        public bool Paused; // by the app: no gains, but the guard stays on
        public bool Misaligned;
        public Stop Stop;
        public Stop Stranded; // Outside or ResetIgnored, until the person is back on open floor
        public FloorPoint Refuge;
        public FloorPose RoomToWorld;
        public double InjectedYawRad; // running total
        public double WindowYawRad; // the suppression window's part of the last frame
        readonly Limits limits;
        readonly bool shared;
        readonly Clock clock = new Clock();
        readonly Trail trail = new Trail();
        long originEpoch, timelessFrames;

        public Redirector(Limits limits, bool shared)
        {
            (this.limits, this.shared) = (limits, shared);
            (Guard, Steering) = (new Guard(limits, Policy.Crowd), new Steering(limits));
        }

        public bool IsFresh => Policy.Received && Math.Abs((clock.LastNs - Policy.TimeNs) * 1e-9) < StaleS;

        /// <summary>Also says that the room is aligned, so it ends a Realign stop.</summary>
        public void SetRoom(Room room)
        {
            Guard.Edges = room?.EdgeArray ?? Array.Empty<Edge>();
            (Misaligned, Stranded, trail.Started) = (false, Stop.None, false);
            (Policy.StandbyHeadingRad, Policy.ResetAfterId) = (double.NaN, -1);
        }

        /// <summary>Take the head's pose in the room, NaN while untracked; update the transform and prompts.</summary>
        public void Advance(long timeNs, double x, double z, double yawRad, long epoch)
        {
            WindowYawRad = 0;
            Misaligned |= clock.Started && epoch != originEpoch;
            originEpoch = epoch;
            bool timed = clock.Judge(timeNs) != Verdict.Glitch, known = trail.Started;
            timelessFrames = timed ? 0 : timelessFrames + 1;
            var pose = new TimedPose(clock.ElapsedNs * 1e-9, x, z, yawRad);
            double dtS = pose.TimeS - trail.Last.TimeS, turnRad = Wrap(yawRad - trail.Last.YawRad);
            var verdict = timed && double.IsFinite(x + z + yawRad) ? trail.Judge(pose) : Verdict.Glitch;
            if (verdict == Verdict.Glitch)
            {
                Stop = StopReason();
                return;
            }

            bool restarts = verdict == Verdict.Restarts;
            Misaligned |= known && restarts;
            double dx = x - Guard.X, dz = z - Guard.Z;
            Guard.Follow(x, z, restarts ? 0 : dtS);
            if (Misaligned || Guard.Edges.Length == 0) (Reset.Active, Stranded) = (false, Stop.None);
            else Watch(yawRad);
            Stop = StopReason();
            if (!restarts && dtS <= MaxStepS) Move(dx, dz, turnRad, dtS);
            else if (Reset.Active && !restarts) Reset.YawRad(turnRad, 0);
        }

        Stop StopReason()
        {
            double unseenS = clock.ElapsedNs * 1e-9 - trail.Last.TimeS;
            if (Guard.Edges.Length == 0) return Stop.NoRoom;
            if (Misaligned) return Stop.Realign;
            if (!trail.Started || unseenS >= LostS || timelessFrames >= LostFrames) return Stop.TrackingLost;
            if (Stranded != Stop.None) return Stranded;
            bool near = Guard.ClearanceM < limits.MarginM / 2;
            if (Reset.Active && near && Guard.SpeedMPerS > BriskMPerS) return Stop.ResetIgnored;
            if (Policy.Hold == V1.Hold.Operator) return Stop.Operator;
            if (shared && (!Policy.Received || Policy.Hold == V1.Hold.NotAdmitted)) return Stop.NotAdmitted;
            return shared && !IsFresh ? Stop.Stale : Stop.None;
        }

        /// <summary>Start a reset, give up on one, or let a stranded person go on.</summary>
        void Watch(double yawRad)
        {
            Guard.Measure(Reset.Active);
            // A reset that ends this near the wall leaves no space for the next one to stop in.
            double leastM = Reset.Active ? 0 : Math.Min(Guard.TooNearM, limits.MarginM / 2);
            if (Stranded != Stop.None)
            {
                bool arrived = Length(Guard.X - Refuge.X, Guard.Z - Refuge.Z) < limits.MarginM / 2;
                if (Guard.ClearanceM >= limits.MarginM || (arrived && Guard.ClearanceM > leastM))
                    (Stranded, Guard.BestClearanceM) = (Stop.None, Guard.ClearanceM);
            }
            else if (Guard.ClearanceM <= leastM || (Reset.Active && Reset.Ignored(Guard.X, Guard.Z)))
            {
                Stranded = Reset.Active ? Stop.ResetIgnored : Stop.Outside;
                Refuge = Geometry.Refuge(Guard.Edges, Guard.X, Guard.Z, limits.MarginM);
                Reset.Active = false;
            }
            else if (!Reset.Active && ((IsFresh && Policy.ResetAfterId == Reset.Id) || Guard.Threatened()))
            {
                var (dx, dz) = Guard.StoppingMove();
                double x = Guard.X + dx, z = Guard.Z + dz;
                double courseRad = Guard.SpeedMPerS > MovingMPerS ? Math.Atan2(Guard.Vx, Guard.Vz) : yawRad;
                double standbyRad = IsFresh ? Policy.StandbyHeadingRad : double.NaN;
                Reset.Begin(courseRad, Guard.SafeHeading(x, z, standbyRad), x, z, Length(dx, dz));
            }
        }

        /// <summary>Apply the gains to one step, which ended where the guard now is.</summary>
        void Move(double dx, double dz, double turnRad, double dtS)
        {
            bool live = IsFresh && !Paused;
            if (Stop != Stop.None) Steering.InForce = Gains.Neutral;
            else Steering.Ramp(live ? Policy.Gains : Gains.Neutral, dtS);
            double windowRad = Steering.WindowYawRad(Policy.Window, clock.LastNs, dtS), yawRad;
            if (Reset.Active) // someone who was told to stop is not ignoring the reset
                yawRad = Reset.YawRad(turnRad, Stop == Stop.None ? dtS : 0);
            else
            {
                // The smoothed speed keeps tracker noise from turning the world around a still head.
                double walkedM = Min(Length(dx, dz), Guard.SpeedMPerS * dtS);
                WindowYawRad = live && Stop == Stop.None ? windowRad : 0;
                yawRad = Steering.YawRad(turnRad, walkedM) + WindowYawRad;
            }
            // The world turns about the head, so only the stretch moves the head in it.
            double stretch = Steering.InForce.Translation - 1, worldYawRad = RoomToWorld.YawRad + yawRad;
            var (beforeX, beforeZ) = Turned(Guard.X + stretch * dx, Guard.Z + stretch * dz, RoomToWorld.YawRad);
            var (afterX, afterZ) = Turned(Guard.X, Guard.Z, worldYawRad);
            RoomToWorld = new FloorPose(
                RoomToWorld.X + (beforeX - afterX), RoomToWorld.Z + (beforeZ - afterZ), worldYawRad);
            InjectedYawRad += yawRad;
        }
    }
}
