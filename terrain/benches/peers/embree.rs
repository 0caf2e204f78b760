//! The little of Embree 3 that occlusion rays need.

use std::ffi::{c_char, c_void};

type Handle = *mut c_void;

#[derive(Clone, Copy, Default)]
#[repr(C, align(16))]
pub struct Ray {
    origin: [f32; 3],
    near: f32,
    direction: [f32; 3],
    time: f32,
    far: f32,
    mask: u32,
    id: u32,
    flags: u32,
}

#[repr(C)]
struct Context {
    coherent: u32,
    filter: Handle,
    instance: u32,
}

#[link(name = "embree3")]
unsafe extern "C" {
    fn rtcNewDevice(settings: *const c_char) -> Handle;
    fn rtcReleaseDevice(device: Handle);
    fn rtcNewScene(device: Handle) -> Handle;
    fn rtcSetSceneBuildQuality(scene: Handle, quality: u32);
    fn rtcCommitScene(scene: Handle);
    fn rtcReleaseScene(scene: Handle);
    fn rtcNewGeometry(device: Handle, kind: u32) -> Handle;
    fn rtcSetNewGeometryBuffer(
        geometry: Handle,
        kind: u32,
        slot: u32,
        format: u32,
        stride: usize,
        count: usize,
    ) -> Handle;
    fn rtcCommitGeometry(geometry: Handle);
    fn rtcAttachGeometry(scene: Handle, geometry: Handle) -> u32;
    fn rtcReleaseGeometry(geometry: Handle);
    fn rtcOccluded1(scene: Handle, context: *mut Context, ray: *mut Ray);
    fn rtcOccluded1M(scene: Handle, context: *mut Context, rays: *mut Ray, count: u32, stride: usize);
}

const TRIANGLES: u32 = 0;
const INDEX_BUFFER: u32 = 0;
const VERTEX_BUFFER: u32 = 1;
const UINT3: u32 = 0x5003;
const FLOAT3: u32 = 0x9003;
const MEDIUM_QUALITY: u32 = 1;

impl Ray {
    pub fn between(from: [f32; 3], to: [f32; 3]) -> Self {
        let direction = [0, 1, 2].map(|axis| to[axis] - from[axis]);
        Self { origin: from, direction, far: 1.0, mask: u32::MAX, ..Self::default() }
    }
}

/// How rays are handed to Embree.
#[derive(Clone, Copy, Debug)]
pub enum Mode {
    Single,
    Stream,
    CoherentStream,
}

pub struct Scene {
    device: Handle,
    scene: Handle,
}

impl Scene {
    pub fn new(vertices: &[[f32; 3]], triangles: &[[u32; 3]]) -> Self {
        // SAFETY: each buffer is made as long as the slice that is copied into it.
        unsafe {
            let device = rtcNewDevice(c"threads=1".as_ptr());
            let (scene, mesh) = (rtcNewScene(device), rtcNewGeometry(device, TRIANGLES));
            let buffer = rtcSetNewGeometryBuffer(mesh, VERTEX_BUFFER, 0, FLOAT3, 12, vertices.len());
            buffer.cast::<[f32; 3]>().copy_from(vertices.as_ptr(), vertices.len());
            let buffer = rtcSetNewGeometryBuffer(mesh, INDEX_BUFFER, 0, UINT3, 12, triangles.len());
            buffer.cast::<[u32; 3]>().copy_from(triangles.as_ptr(), triangles.len());
            rtcCommitGeometry(mesh);
            rtcAttachGeometry(scene, mesh);
            rtcReleaseGeometry(mesh);
            rtcSetSceneBuildQuality(scene, MEDIUM_QUALITY);
            rtcCommitScene(scene);
            Self { device, scene }
        }
    }

    /// Whether each ray is clear. Streams are 64 rays long.
    pub fn sees_each(&self, rays: &mut [Ray], mode: Mode) -> Vec<bool> {
        let coherent = u32::from(matches!(mode, Mode::CoherentStream));
        let mut context = Context { coherent, filter: std::ptr::null_mut(), instance: u32::MAX };
        for stream in rays.chunks_mut(64) {
            // SAFETY: the scene is committed, and `Ray` and `Context` have the layouts of Embree's headers.
            unsafe {
                match mode {
                    Mode::Single => {
                        stream.iter_mut().for_each(|ray| rtcOccluded1(self.scene, &mut context, ray))
                    }
                    _ => rtcOccluded1M(
                        self.scene,
                        &mut context,
                        stream.as_mut_ptr(),
                        stream.len() as u32,
                        size_of::<Ray>(),
                    ),
                }
            }
        }
        rays.iter().map(|ray| ray.far >= 0.0).collect()
    }
}

impl Drop for Scene {
    fn drop(&mut self) {
        // SAFETY: both were made in `new`, and are released once.
        unsafe {
            rtcReleaseScene(self.scene);
            rtcReleaseDevice(self.device);
        }
    }
}
