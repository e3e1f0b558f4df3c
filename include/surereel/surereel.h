#pragma once

#include "surereel/clip_loader.h"
#include "surereel/error.h"
#include "surereel/frame.h"
#include "surereel/info.h"
#include "surereel/options.h"
#include "surereel/picture.h"
#include "surereel/probe.h"
#include "surereel/source.h"
#include "surereel/stop.h"
#include "surereel/tensor.h"
#include "surereel/video.h"
#include "surereel/video_reader.h"
